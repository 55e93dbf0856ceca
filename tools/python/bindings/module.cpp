#include "bindings.hpp"

namespace tilewave::python {
namespace {

constexpr std::array numeric_types{SampleType::uint8, SampleType::uint16, SampleType::int16,
                                   SampleType::int32, SampleType::float32};

nb::dlpack::dtype dtype_of(SampleType type) {
  return visit_sample_type(type, []<class T>(T) { return nb::dtype<T>(); });
}

/// The function gets a copy, which it may keep or change.
Raster call(const std::string& name, const nb::object& function, const ConstView& pixels) {
  Raster given(pixels);
  const nb::gil_scoped_acquire lock;
  try {
    const auto result = nb::cast<Pixels>(function(array_of(std::move(given))));
    return Raster(ConstView(view_of(result)));
  } catch (const nb::python_error& error) {
    throw Error(name + " has failed:\n" + error.what());
  }
}

Node stencil(const std::string& name, const Node& image, nb::object function, Index halo,
             const std::string& type, int channels) {
  const Point reach{halo, halo, image.info().size.depth > 1 ? halo : 0};
  const auto kernel = [=, own = shared(std::move(function))](const KernelCall& pixels) {
    const Box around = pixels.output.box.grown(reach);
    const Raster result = call(name, *own, pixels.inputs[0].part(around));
    if (result.size() != around.size() || result.format() != pixels.output.format) {
      throw UsageError(name + " gave " + to_string(result.size()) + " pixels of " +
                       to_string(result.format()) + ", not " + to_string(around.size()) + " of " +
                       to_string(pixels.output.format) +
                       "; keep the size, and state dtype and channels");
    }
    copy_pixels(result.view().placed_at(around.begin), pixels.output);
  };
  // A call into Python costs too much for the narrow strips of a fused chain.
  const Stencil pattern{.format = {type_named(type), channels},
                        .halo = reach,
                        .cpu = kernel,
                        .whole_tiles = true,
                        .check_halo = false};
  return Operation(detail::declare_own(name, {image.info().format}, pattern))({image});
}

Node segment(const std::string& name, const Node& image, nb::object function, Index block,
             Index halo, bool leaves_out_larger) {
  const auto segmenter = [name, own = shared(std::move(function))](const ConstView& pixels) {
    return call(name, *own, pixels);
  };
  return segment_with(name, Image(image), segmenter, {block, halo, leaves_out_larger});
}

}  // namespace

View view_of(const Pixels& pixels) {
  const auto* type = std::find_if(numeric_types.begin(), numeric_types.end(),
                                  [&](SampleType own) { return dtype_of(own) == pixels.dtype(); });
  if (type == numeric_types.end()) throw UsageError("an array has samples of another type");
  const auto side = [&](int axis) { return static_cast<Index>(pixels.shape(axis)); };
  const PixelFormat format{*type, static_cast<int>(side(3))};
  // NumPy gives any stride to an axis of one element.
  const Index bytes = format.sample_bits() / 8;
  const Index row = side(1) > 1 ? pixels.stride(1) * bytes : format.row_bytes(side(2));
  return {static_cast<std::byte*>(const_cast<void*>(pixels.data())),
          Box::of({side(2), side(1), side(0)}), format, row,
          side(0) > 1 ? pixels.stride(0) * bytes : row * side(1)};
}

nb::object array_of(Raster pixels) {
  auto* const own = new Raster(std::move(pixels));
  const nb::capsule owner(own, [](void* raster) noexcept { delete static_cast<Raster*>(raster); });
  const Size size = own->size();
  const std::array<Index, 4> sides{size.depth, size.height, size.width, own->format().channels};
  const std::vector<std::size_t> shape(sides.begin(), sides.end());
  return nb::ndarray<nb::numpy>(own->view().data, shape.size(), shape.data(), owner, nullptr,
                                dtype_of(own->format().type))
      .cast();
}

SampleType type_named(const std::string& name) {
  for (const SampleType type : numeric_types) {
    if (to_string(type) == name) return type;
  }
  throw UsageError("samples must be uint8, uint16, int16, int32 or float32, not " + name);
}

std::shared_ptr<nb::object> shared(nb::object object) {
  return {new nb::object(std::move(object)), [](const nb::object* own) {
            const nb::gil_scoped_acquire lock;
            delete own;
          }};
}

}  // namespace tilewave::python

NB_MODULE(_core, module) {  // NOLINT: nanobind's macro.
  using namespace tilewave;
  namespace nb = nanobind;
  nb::set_leak_warnings(false);
  const nb::exception<Error> error(module, "Error", PyExc_RuntimeError);
  const nb::exception<UsageError> usage_error(module, "UsageError", error);
  python::bind_nodes(module);
  python::bind_running(module);
  module.def("version", version);
  module.def("stencil", python::stencil);
  module.def("segment", python::segment);
  module.def("encode_png", [](const python::Pixels& pixels) {
    const std::vector<std::byte> png = encode_picture("picture.png", python::view_of(pixels));
    return nb::bytes(png.data(), png.size());
  });
}
