// A network of your own over a whole slide, through OpenCV's dnn module. It takes RGB from 0 to 1
// in any size, and gives one channel that is above 0 inside a nucleus.

#include <iostream>
#include <opencv2/dnn.hpp>
#include <opencv2/imgproc.hpp>
#include <tilewave/opencv.hpp>

namespace tw = tilewave;

int main(int argc, char** argv) try {
  if (argc != 4) throw tw::UsageError("usage: with_onnx MODEL.onnx RGB NUCLEI.csv");
  tw::Runtime runtime(argc, argv);
  cv::setNumThreads(0);  // Tilewave's workers already fill the cores.
  const auto segment = [model = std::string(argv[1])](const cv::Mat& rgb) {
    thread_local cv::dnn::Net network = cv::dnn::readNetFromONNX(model);
    network.setInput(cv::dnn::blobFromImage(rgb, 1.0 / 255));
    cv::Mat labels;
    cv::connectedComponents(network.forward().reshape(1, rgb.rows) > 0, labels);
    return labels;
  };
  tw::Workflow flow;
  const tw::Image slide = flow.read(argv[2]);
  const tw::Objects nuclei =
      tw::segment_with_mat("onnx", slide, segment, {.block = 256, .halo = 96});
  flow.write(tw::measure(nuclei, slide), argv[3]);
  runtime.run(flow);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
