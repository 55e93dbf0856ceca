#include "tilewave/workflows/nuclei/cohort/index_page.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/erase.hpp>
#include <set>

#include "tilewave/io/text/text.hpp"
#include "tilewave/workflows/nuclei/cohort/index_template.hpp"
#include "tilewave/workflows/nuclei/files.hpp"
#include "tilewave/workflows/nuclei/report/html.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

struct Shown {
  std::string name;
  bool may_stand_out = false;
  double limit = INFINITY;  ///< Above it, a slide is marked whatever the others have.
  std::string fault;
};

const std::vector<Shown> usual_columns{{"nuclei"},
                                       {"tissue_area_mm2"},
                                       {"nuclei_per_mm2", true},
                                       {"area_um2_median", true},
                                       {"confidence_mean", true},
                                       {"positive_fraction"},
                                       {"h_score"},
                                       {"hot_spot_positive_fraction"},
                                       {"blurred_fraction", false, 0.2, "blurred"},
                                       {"pen_fraction", false, 0.05, "pen"},
                                       {"haematoxylin_strength", true},
                                       {"eosin_strength", true},
                                       {"dab_strength"},
                                       {"nuclear_strength", true},
                                       {"mpp"},
                                       {"stains"},
                                       {"method"},
                                       {"parameters"}};

double number_in(const Json& row, const std::string& name) {
  return row.value(name, Json()).is_number() ? row.at(name).get<double>() : NAN;
}

double median_of(std::vector<double> values) {
  std::nth_element(values.begin(), values.begin() + std::ssize(values) / 2, values.end());
  return values[values.size() / 2];
}

/// What is usual among the slides that may be compared. By Iglewicz and Hoaglin's score, an outlier
/// lies 3.5 robust deviations from the median; here also a tenth of it, for slides that are alike.
class Norms {
 public:
  explicit Norms(const std::vector<Json>& rows) {
    std::map<std::string, std::vector<double>> all;
    for (const Json& row : rows) {
      for (const Shown& column : usual_columns) {
        if (const double value = number_in(row, column.name);
            column.may_stand_out && std::isfinite(value))
          all[key_of(row, column.name)].push_back(value);
      }
    }
    for (auto& [key, values] : all) {
      if (values.size() < 5) continue;
      const double median = median_of(values);
      for (double& value : values) value = std::abs(value - median);
      const double reach = std::max(3.5 * median_of(values) / 0.6745, std::abs(median) / 10);
      ranges_[key] = {median - reach, median + reach};
    }
  }

  /// Empty if there is nothing to remark.
  std::string remark_on(const Json& row, const Shown& column) const {
    const double value = number_in(row, column.name);
    if (value > column.limit) return column.fault;
    if (column.name == "nuclei" && value == 0) return "no nuclei";
    const auto range = ranges_.find(key_of(row, column.name));
    if (range == ranges_.end()) return "";
    if (value < range->second.first) return "low " + column.name;
    return value > range->second.second ? "high " + column.name : "";
  }

 private:
  static std::string key_of(const Json& row, const std::string& column) {
    return Json{column, row.at("parameters"), row.at("stains")}.dump();
  }

  std::map<std::string, std::pair<double, double>> ranges_;
};

/// The list's own come first.
std::vector<Shown> columns_for(const std::vector<SlideRecord>& slides,
                               const std::vector<Json>& rows) {
  std::vector<Shown> columns;
  std::set<std::string> known;
  for (const SlideRecord& slide : slides) {
    for (const std::string& name : slide.own_columns) {
      if (known.insert(name).second) columns.push_back({name});
    }
  }
  for (const Shown& column : usual_columns) {
    const auto has_it = [&](const Json& row) { return row.contains(column.name); };
    if (std::any_of(rows.begin(), rows.end(), has_it) && known.insert(column.name).second)
      columns.push_back(column);
  }
  return columns;
}

std::string link_to(const SlideRecord& slide) {
  std::string link = "./";
  for (const unsigned char byte : slide.directory.filename().string())
    link += byte < 128 && std::isalnum(byte) != 0 ? std::string(1, static_cast<char>(byte))
                                                  : fmt::format("%{:02X}", byte);
  return link + '/' + (slide.record.at("files").contains(page_name) ? page_name : report_name);
}

Values row_of(const SlideRecord& slide, const std::vector<Shown>& columns, const Norms& norms) {
  std::vector<std::string> remarks;
  List cells;
  for (const Shown& column : columns) {
    const Json value = slide.row.value(column.name, Json());
    const std::string remark = norms.remark_on(slide.row, column);
    if (!remark.empty()) remarks.push_back(remark);
    const std::string text = value.is_string() ? value.get<std::string>() : "";
    cells.emplace_back(Values{{"text", value.is_number() ? rounded(value) : text},
                              {"key", value.is_number() ? value.dump() : text},
                              {"is_marked", !remark.empty()}});
  }
  for (const char* list : {"warnings", "bad_tiles"}) {
    if (!slide.record.value(list, Json()).empty()) remarks.emplace_back(list);
  }
  const Json thumbnail = slide.record.value("thumbnail", Json());
  return {{"name", as_utf8(slide.directory.filename().string())},
          {"link", link_to(slide)},
          {"has_thumbnail", thumbnail.is_string()},
          {"thumbnail", thumbnail.is_string() ? thumbnail.get<std::string>() : ""},
          {"remarks", fmt::format("{}", fmt::join(remarks, ", "))},
          {"has_remarks", !remarks.empty()},
          {"cells", cells}};
}

/// The page gets mailed around, and directories are often named after patients.
Values failure_row(const Failure& failure) {
  const fs::path path = failure.path;
  std::string reason = failure.reason;
  for (fs::path folder = path.parent_path(); folder.has_relative_path();
       folder = folder.parent_path())
    boost::erase_all(reason, folder.string() + '/');
  return {{"name", (path.has_filename() ? path : path.parent_path()).filename().string()},
          {"reason", reason}};
}

}  // namespace

std::string index_page(const std::vector<SlideRecord>& slides,
                       const std::vector<Failure>& failures) {
  std::vector<Json> rows;
  rows.reserve(slides.size());
  for (const SlideRecord& slide : slides) rows.push_back(slide.row);
  const Norms norms(rows);
  const std::vector<Shown> columns = columns_for(slides, rows);
  List names;
  List listed;
  List failed;
  Index marked = 0;
  for (const Shown& column : columns) names.emplace_back(column.name);
  for (const SlideRecord& slide : slides) {
    Values row = row_of(slide, columns, norms);
    marked += row.at("has_remarks").is_true() ? 1 : 0;
    listed.emplace_back(std::move(row));
  }
  for (const Failure& failure : failures) failed.emplace_back(failure_row(failure));
  return kainjow::mustache::mustache(std::string(index_beginning) + index_template)
      .render(Values{{"count", std::to_string(slides.size())},
                     {"marked", std::to_string(marked)},
                     {"failed", std::to_string(failures.size())},
                     {"columns", names},
                     {"span", std::to_string(columns.size())},
                     {"slides", listed},
                     {"failures", failed}});
}

fs::path index_file_in(const fs::path& directory) {
  const fs::path usual = directory / index_name;
  return begins_with(usual, index_beginning) || !exists(usual) ? usual
                                                               : directory / other_index_name;
}

}  // namespace tilewave::detail
