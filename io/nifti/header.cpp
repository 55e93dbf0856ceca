#include "tilewave/io/nifti/header.hpp"

#include <fmt/core.h>
#include <nifti2_io.h>

#include <cstring>
#include <map>
#include <memory>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/limits.hpp"

namespace tilewave::detail {
namespace {

using NiftiImage = std::unique_ptr<nifti_image, decltype(&nifti_image_free)>;

struct Datatype {
  NiftiSample sample;
  SampleType shown;
  int interleaved = 1;
};

const std::map<int, Datatype> datatypes{{DT_UINT8, {NiftiSample::uint8, SampleType::uint8}},
                                        {DT_INT8, {NiftiSample::int8, SampleType::int16}},
                                        {DT_UINT16, {NiftiSample::uint16, SampleType::uint16}},
                                        {DT_INT16, {NiftiSample::int16, SampleType::int16}},
                                        {DT_UINT32, {NiftiSample::uint32, SampleType::int32}},
                                        {DT_INT32, {NiftiSample::int32, SampleType::int32}},
                                        {DT_UINT64, {NiftiSample::uint64, SampleType::int32}},
                                        {DT_INT64, {NiftiSample::int64, SampleType::int32}},
                                        {DT_FLOAT32, {NiftiSample::float32, SampleType::float32}},
                                        {DT_FLOAT64, {NiftiSample::float64, SampleType::float32}},
                                        {DT_RGB24, {NiftiSample::uint8, SampleType::uint8, 3}},
                                        {DT_RGBA32, {NiftiSample::uint8, SampleType::uint8, 4}}};

bool has_magic(ConstBytes start, std::size_t place, std::string_view magic) {
  return start.size() > place + magic.size() &&
         std::memcmp(&start[place], magic.data(), magic.size() + 1) == 0;
}

template <class Header>
NiftiImage converted(ConstBytes start, int (*looks_good)(const Header*),
                     nifti_image* (*convert)(Header, const char*)) {
  Header header{};
  NiftiImage image(nullptr, nifti_image_free);
  if (start.size() < sizeof header) return image;
  std::memcpy(&header, start.data(), sizeof header);
  Header native = header;
  if (native.sizeof_hdr != sizeof header)
    swap_nifti_header(&native, std::is_same_v<Header, nifti_1_header> ? 1 : 2);
  // The library would print its own complaints.
  nifti_set_debug_level(0);
  const auto offset = static_cast<double>(native.vox_offset);
  const bool is_sane = native.sizeof_hdr == sizeof header && native.dim[0] >= 1 &&
                       native.dim[0] <= 7 && offset >= 0 && offset < 1e12;
  if (is_sane && looks_good(&native) != 0) image.reset(convert(header, nullptr));
  // The standard takes a smaller offset for the end of the header and of its mark of extensions.
  if (image) image->iname_offset = std::max<Index>(image->iname_offset, sizeof header + 4);
  return image;
}

void add_geometry(const nifti_image& stated, ImageInfo& image) {
  double millimetres = stated.xyz_units == NIFTI_UNITS_METER ? 1e3 : 1;
  if (stated.xyz_units == NIFTI_UNITS_MICRON) millimetres = 1e-3;
  const int space = stated.sform_code > 0 ? stated.sform_code : stated.qform_code;
  if (space > 0) {
    const nifti_dmat44& matrix = stated.sform_code > 0 ? stated.sto_xyz : stated.qto_xyz;
    image.orientation = {{}, space};
    for (int entry = 0; entry < 12; ++entry) {
      image.orientation->to_world.rows.at(entry / 4).at(entry % 4) =
          matrix.m[entry / 4][entry % 4] * millimetres;
    }
  } else if (stated.xyz_units == NIFTI_UNITS_UNKNOWN && stated.dx == 1 && stated.dy == 1 &&
             stated.dz == 1) {
    return;
  }
  const auto micrometres = [&](double step) { return std::abs(step) * 1e3 * millimetres; };
  if (std::isnormal(stated.dx * stated.dy))
    image.mpp = {micrometres(stated.dx), micrometres(stated.dy)};
  if (std::isnormal(stated.dz)) image.slice_spacing = micrometres(stated.dz);
}

double seconds_between_volumes(const nifti_image& stated) {
  const std::map<int, double> units{
      {NIFTI_UNITS_SEC, 1}, {NIFTI_UNITS_MSEC, 1e-3}, {NIFTI_UNITS_USEC, 1e-6}};
  const auto unit = units.find(stated.time_units);
  return unit != units.end() && std::isnormal(stated.dt) ? unit->second * std::abs(stated.dt) : 0;
}

/// The quaternion is given too, unless the matrix is more than it can say.
void state_orientation(const Orientation& orientation, nifti_image& stated) {
  stated.sform_code = orientation.space;
  stated.sto_xyz.m[3][3] = 1;
  for (int entry = 0; entry < 12; ++entry) {
    stated.sto_xyz.m[entry / 4][entry % 4] = orientation.to_world.rows.at(entry / 4).at(entry % 4);
  }
  nifti_dmat44_to_quatern(stated.sto_xyz, &stated.quatern_b, &stated.quatern_c, &stated.quatern_d,
                          &stated.qoffset_x, &stated.qoffset_y, &stated.qoffset_z, nullptr, nullptr,
                          nullptr, &stated.qfac);
  const nifti_dmat44 said =
      nifti_quatern_to_dmat44(stated.quatern_b, stated.quatern_c, stated.quatern_d, 0, 0, 0,
                              stated.dx, stated.dy, stated.dz, stated.qfac);
  double error = 0;
  for (int entry = 0; entry < 9; ++entry)
    error += std::abs(said.m[entry / 3][entry % 3] - stated.sto_xyz.m[entry / 3][entry % 3]);
  if (error < 1e-4 * (stated.dx + stated.dy + stated.dz)) stated.qform_code = orientation.space;
}

template <class Header>
std::string bytes_of(nifti_image& stated, int (*convert)(const nifti_image*, Header*)) {
  constexpr int no_extensions = 4;
  stated.iname_offset = sizeof(Header) + no_extensions;
  Header header{};
  ensure(convert(&stated, &header) == 0, "the NIfTI header cannot hold the image");
  if constexpr (std::is_same_v<Header, nifti_2_header>)
    std::memcpy(header.magic, "n+2\0\r\n\032\n", sizeof header.magic);
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) +
         std::string(no_extensions, '\0');
}

}  // namespace

bool starts_as_nifti(ConstBytes start) {
  return has_magic(start, 344, "n+1") || has_magic(start, 4, "n+2");
}

NiftiHeader parse_nifti_header(ConstBytes start, const std::filesystem::path& path) {
  const NiftiImage stated = has_magic(start, 4, "n+2")
                                ? converted(start, nifti_hdr2_looks_good, nifti_convert_n2hdr2nim)
                                : converted(start, nifti_hdr1_looks_good, nifti_convert_n1hdr2nim);
  if (!stated) fail_on(path, "the NIfTI header is damaged", copy_again);
  if (!datatypes.contains(stated->datatype)) {
    fail_on(path,
            fmt::format("NIfTI samples of type {} are not supported",
                        nifti_datatype_string(stated->datatype)),
            "convert them to integers or floats");
  }
  const Datatype type = datatypes.at(stated->datatype);
  const auto extent = [&](int axis) {
    return axis <= stated->dim[0] ? std::max<Index>(1, stated->dim[axis]) : 1;
  };
  double volumes = 1;
  for (int axis = 4; axis <= 7; ++axis) volumes *= static_cast<double>(extent(axis));
  const Size size{extent(1), extent(2), extent(3)};
  check_dimensions(path, size, volumes * type.interleaved);
  NiftiHeader header{.image = {size, {type.shown, type.interleaved * static_cast<int>(volumes)}},
                     .data_offset = stated->iname_offset,
                     .sample = type.sample,
                     .sample_bytes = stated->nbyper / type.interleaved,
                     .interleaved = type.interleaved,
                     .is_swapped = stated->byteorder != nifti_short_order()};
  if (stated->scl_slope != 0 && (stated->scl_slope != 1 || stated->scl_inter != 0) &&
      type.interleaved == 1) {
    header.slope = stated->scl_slope;
    header.intercept = stated->scl_inter;
    header.image.format.type = SampleType::float32;
  }
  add_geometry(*stated, header.image);
  if (volumes > 1) header.image.time_step = seconds_between_volumes(*stated);
  return header;
}

bool is_stored_as_rgb(const ImageInfo& image) {
  return image.format == rgb_format && !image.time_step;
}

std::string nifti_header_for(const ImageInfo& image) {
  static const std::map<SampleType, int> codes{{SampleType::uint8, DT_UINT8},
                                               {SampleType::uint16, DT_UINT16},
                                               {SampleType::int16, DT_INT16},
                                               {SampleType::int32, DT_INT32},
                                               {SampleType::float32, DT_FLOAT32}};
  const bool is_rgb = is_stored_as_rgb(image);
  const Index volumes = is_rgb ? 1 : image.format.channels;
  const std::array<std::int64_t, 8> extents{
      volumes > 1 ? 4 : 3, image.size.width, image.size.height, image.size.depth, volumes, 1, 1, 1};
  const NiftiImage stated(
      nifti_make_new_nim(extents.data(), is_rgb ? DT_RGB24 : codes.at(image.format.type), 0),
      nifti_image_free);
  if (!stated) throw std::bad_alloc();
  stated->nt = volumes;
  stated->nu = stated->nv = stated->nw = 1;
  stated->qfac = stated->dt = 1;
  if (image.time_step > 0) {
    stated->dt = *image.time_step;
    stated->time_units = NIFTI_UNITS_SEC;
  }
  const PerAxis mpp = image.mpp.value_or(PerAxis{1e3, 1e3});
  stated->dx = mpp.x / 1e3;
  stated->dy = mpp.y / 1e3;
  stated->dz = image.slice_spacing.value_or(mpp.x) / 1e3;
  if (image.mpp || image.orientation) stated->xyz_units = NIFTI_UNITS_MM;
  if (image.orientation) state_orientation(*image.orientation, *stated);
  const bool is_small = *std::max_element(extents.begin(), extents.end()) <= INT16_MAX;
  stated->nifti_type = is_small ? NIFTI_FTYPE_NIFTI1_1 : NIFTI_FTYPE_NIFTI2_1;
  return is_small ? bytes_of(*stated, nifti_convert_nim2n1hdr)
                  : bytes_of(*stated, nifti_convert_nim2n2hdr);
}

}  // namespace tilewave::detail
