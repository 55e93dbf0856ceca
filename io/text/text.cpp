#include "tilewave/io/text/text.hpp"

#include <fmt/core.h>
#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>
#include <unicode/uniset.h>

#include <boost/algorithm/string/replace.hpp>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/limits.hpp"

namespace tilewave {
namespace {

std::string utf8_of(const icu::UnicodeString& text) {
  std::string bytes;
  return text.toUTF8String(bytes);
}

}  // namespace

std::string read_text(const std::filesystem::path& path) {
  const InputFile file(path);
  if (file.size() > detail::most_text_bytes)
    fail_on(path, fmt::format("text may take at most {} GiB", detail::most_text_bytes >> 30),
            "split it");
  const std::vector<std::byte> bytes = file.read_all();
  const auto* start = reinterpret_cast<const char*>(bytes.data());
  const auto size = static_cast<std::int32_t>(bytes.size());
  std::int32_t mark = 0;
  UErrorCode status = U_ZERO_ERROR;
  const char* encoding = ucnv_detectUnicodeSignature(start, size, &mark, &status);
  std::string text =
      utf8_of(icu::UnicodeString(start + mark, size - mark, encoding ? encoding : "UTF-8"));
  if (text.find('\0') != std::string::npos)
    fail_on(path, "it is not plain text", "save it as uncompressed text in UTF-8");
  boost::replace_all(text, "\r\n", "\n");
  boost::replace_all(text, "\r", "\n");
  return text;
}

std::string as_utf8(std::string_view bytes) { return utf8_of(icu::UnicodeString::fromUTF8(bytes)); }

std::string_view trimmed(std::string_view text) {
  static const icu::UnicodeSet spaces = [] {
    UErrorCode status = U_ZERO_ERROR;
    icu::UnicodeSet set(u"[[:White_Space:]\\u200b\\ufeff]", status);
    set.freeze();
    return set;
  }();
  const auto length = [&] { return static_cast<std::int32_t>(text.size()); };
  text.remove_prefix(spaces.spanUTF8(text.data(), length(), USET_SPAN_CONTAINED));
  return text.substr(0, spaces.spanBackUTF8(text.data(), length(), USET_SPAN_CONTAINED));
}

std::string lower_case(std::string_view text) {
  return utf8_of(icu::UnicodeString::fromUTF8(text).toLower(icu::Locale::getRoot()));
}

std::string with_accents(std::string_view text, Accents form) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normaliser = form == Accents::composed
                                           ? icu::Normalizer2::getNFCInstance(status)
                                           : icu::Normalizer2::getNFDInstance(status);
  detail::ensure(normaliser != nullptr, "ICU lacks its data");
  return utf8_of(normaliser->normalize(icu::UnicodeString::fromUTF8(text), status));
}

}  // namespace tilewave
