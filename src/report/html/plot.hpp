#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/report.hpp"

// Private to this folder.
namespace perfgate::report {

struct Point {
  double x = 0;  // From 0 to 1, across the plot.
  double value = 0;
};

enum class Mark { ring, square, cross };

// A chart that takes the page's width. Its lines stretch, while its text and marks keep their size.
class Plot {
 public:
  Plot(Interval range, const std::function<std::string(double)>& label_of);

  void line(const std::vector<Point>& points, std::string_view colour, bool is_dashed = false);
  void mark(Point point, Mark shape, std::string_view colour, std::string_view title = "");
  // A line right across, with its name at the right.
  void level(double value, std::string_view name, bool is_dashed);
  // A line from top to bottom, with its name above.
  void moment(double x, std::string_view name, std::string_view colour);
  void bar(double x, double width, Interval values, std::string_view colour);
  void label_below(double x, std::string_view words);

  // `caption` is text. Screen readers say it in the chart's place.
  [[nodiscard]] std::string figure(std::string_view caption) const;

 private:
  [[nodiscard]] double y_of(double value) const;
  void text(double x, double y, std::string_view words);

  Interval range_;
  std::string svg_;
};

// The smallest range that holds all the values, and has some height.
Interval range_around(const std::vector<double>& values);

// Spread evenly from 0 to `width`, as if there were `count`. Of many, it keeps the highest and the
// lowest of each stretch, so that no spike is lost.
std::vector<Point> in_order(const std::vector<double>& values, std::size_t count, double width = 1);

}  // namespace perfgate::report
