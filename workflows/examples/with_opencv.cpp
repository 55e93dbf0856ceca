// A filter of OpenCV as an operation, on a cv::Mat and back into one.

#include <iostream>
#include <opencv2/imgproc.hpp>
#include <tilewave/opencv.hpp>

namespace tw = tilewave;

int main(int argc, char** argv) try {
  if (argc != 2) throw tw::UsageError("usage: with_opencv TILE");
  tw::Runtime runtime(argc, argv);
  tw::Workflow flow;
  cv::Mat noise(300, 400, CV_16UC1);
  cv::randu(noise, 0, 60000);
  const auto median = [](const cv::Mat& part) {
    cv::Mat result;
    cv::medianBlur(part, result, 5);
    return result;
  };
  const tw::PixelFormat format{tw::SampleType::uint16};
  const tw::Operation smooth = tw::mat_operation("median-blur", format, format, 2, median);

  cv::Mat tiled(noise.size(), noise.type());
  flow.collect_into(smooth(flow.read(tw::mat_source(noise))), tw::view_of(tiled));
  runtime.run(flow, {.tile = std::stoi(argv[1])});
  std::cout << cv::countNonZero(tiled != median(noise))
            << " pixels differ from the whole image's\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
