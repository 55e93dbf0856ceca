#include "tilewave/io/save.hpp"

#include "tilewave/io/output_file.hpp"
#include "tilewave/io/picture.hpp"

namespace tilewave {

void save_text(const std::filesystem::path& path, std::string_view text) {
  detail::OutputFile file(path);
  file.write(0, text);
  file.commit();
}

void save_picture(const std::filesystem::path& path, const ConstView& pixels) {
  detail::check_picture(path, pixels.box.size(), pixels.format);
  detail::OutputFile file(path);
  file.write(0, detail::encode_picture(path, pixels));
  file.commit();
}

void check_writable(const std::filesystem::path& path) {
  const detail::OutputFile never_committed(path);
}

}  // namespace tilewave
