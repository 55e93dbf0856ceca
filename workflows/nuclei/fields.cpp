#include "tilewave/workflows/nuclei/fields.hpp"

namespace tilewave {
namespace {

using Options = NucleiOptions;

template <class Part>
Fields<Options> within(Part Options::*part, const Fields<Part>& fields) {
  Fields<Options> all;
  for (const Field<Part>& field : fields) all.push_back(field.within(part));
  return all;
}

/// One threshold, or those of 1+, 2+ and 3+.
Field<Options> with_grades(Field<Options> field) {
  field.parameter.is_array = true;
  field.parameter.help += "; or three, for 1+, 2+ and 3+ and the H-score";
  field.get = [](const Options& options) -> Argument {
    const double first = options.measure.dab_threshold;
    const auto& grades = options.study.dab_grades;
    return grades ? Argument(Array{first, grades->at(0), grades->at(1)}) : first;
  };
  field.set = [](Options& options, const Argument& given) {
    const std::vector<double>& values = given.array()->values();
    if (values.size() != 1 && values.size() != 3)
      throw UsageError("dab-threshold takes one value or three, not " + given.text());
    options.measure.dab_threshold = values[0];
    options.study.dab_grades.reset();
    if (values.size() == 3) options.study.dab_grades = {values[1], values[2]};
  };
  return field;
}

Fields<Options> study_fields() {
  using Study = StudyOptions;
  const Fields<Study> own{
      Param<&Study::expand_um>{"expand-um",
                               "measure the cells that reach this far beyond the nuclei; 5 for "
                               "fluorescence, and for --dab-compartment cell",
                               0.1, 20},
      Param<&Study::neighbours_um>{"neighbours-um",
                                   "count the other nuclei within these distances, such as 25,50",
                                   0.1, 1000},
      Param<&Study::dab_compartment>{.name = "dab-compartment",
                                     .help = "where DAB makes a nucleus positive",
                                     .choices = {"nucleus", "cell"},
                                     .needs = "--stains hdab"},
      Param<&Study::hot_spot_mm2>{
          .name = "hot-spot-mm2",
          .help = "find the square of this area with the highest positive fraction",
          .lowest = 0.01,
          .highest = 100,
          .needs = "--stains hdab"},
      Param<&Study::hot_spot_nuclei>{
          .name = "hot-spot-nuclei",
          .help = "the fewest that it may have",
          .lowest = 1,
          .highest = 1e9,
          .applies = [](const Study& study) { return study.hot_spot_mm2.has_value(); },
          .needs = "--hot-spot-mm2"}};
  Fields<Options> fields = within(&Options::study, own);
  for (Field<Options>& field : fields) {
    if (field.needs != "--stains hdab") continue;
    field.applies = [](const Options& options) {
      return options.measure.second_stain == SecondStain::dab;
    };
  }
  return fields;
}

Fields<Options> make_analysis_fields() {
  Fields<Options> fields{
      Param<&Options::second_stain>{.name = "stains",
                                    .help = "haematoxylin with eosin, or with DAB as for Ki67",
                                    .choices = {"he", "hdab", "auto"}},
      Param<&Options::normalisation>{.name = "normalize",
                                     .help = "how colours are normalised first",
                                     .choices = {"none", "reinhard", "macenko"}},
      Param<&Options::normalisation_target>{
          "target", "the image to normalise to, in place of a typical H&E"}};
  for (Field<Options> field : within(&Options::measure, measure_fields())) {
    if (field.parameter.name == "second-stain") continue;  // The stains decide it.
    if (!field.unit.empty()) field.parameter.name += '-' + field.unit;
    fields.push_back(field.parameter.name == "dab-threshold" ? with_grades(field) : field);
  }
  for (const Field<Options>& field : study_fields()) fields.push_back(field);
  return fields;
}

}  // namespace

const Fields<Options>& survey_fields() {
  static const Fields<Options> fields{
      Param<&Options::method>{
          .name = "method",
          .help = "how nuclei are found: learned, unless another's option is given",
          .choices = {name_of(NucleiMethod::learned), name_of(NucleiMethod::stain),
                      name_of(NucleiMethod::morphological), name_of(NucleiMethod::labels)}},
      Param<&Options::working_mpp>{
          "working-mpp",
          "finer input is reduced to these micrometres per pixel; not for the learned method", 0.1,
          2},
      Param<&Options::tissue_mask>{"tissue-mask", "work on the bare glass too"},
      Param<&Options::mpp>{
          "mpp", "the input's micrometres per pixel, in place of what the file says", 1e-4, 1e6},
      Param<&Options::default_mpp>{
          "default-mpp", "the micrometres per pixel of the files that state none", 1e-4, 1e6},
      Param<&Options::scene>{"scene", "only this image of a file that has several, from 1", 1,
                             1 << 20},
      Param<&Options::plane>{"plane", "only this focal plane of a slide or a TIFF stack, from 1", 1,
                             1 << 20},
      Param<&Options::nuclear_channel>{"nuclear-channel",
                                       "for fluorescence: its name, or its index from 0 (default: "
                                       "the one named DAPI or Hoechst)"},
      Param<&Options::region>{"region",
                              "only the nuclei centred in this box of full-resolution pixels",
                              INT32_MIN, INT32_MAX},
      Param<&Options::roi>{
          "roi",
          "only those in these annotations (GeoJSON or XML) or cores; or a directory with "
          "a file for each slide"}};
  return fields;
}

const Fields<Options>& analysis_fields() {
  static const Fields<Options> fields = make_analysis_fields();
  return fields;
}

const Fields<Options>& method_fields(NucleiMethod method) {
  static const std::array all{within(&Options::learned, learned_fields()),
                              within(&Options::stain, stain_fields()),
                              within(&Options::morphological, morphological_fields()),
                              Fields<Options>{Param<&Options::labels>{
                                  "labels",
                                  "another tool's label image, to measure in place of segmenting; "
                                  "or a directory with one for each slide"}}};
  return all.at(static_cast<std::size_t>(method));
}

}  // namespace tilewave
