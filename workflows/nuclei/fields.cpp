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
    fields.push_back(std::move(field));
  }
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
      Param<&Options::region>{"region",
                              "only the nuclei centred in this box of full-resolution pixels",
                              INT32_MIN, INT32_MAX},
      Param<&Options::roi>{"roi",
                           "only those in these GeoJSON annotations, or cores; or a directory with "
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
