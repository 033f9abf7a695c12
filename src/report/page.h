#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/named.h"

namespace tabmlp::html {

// `rows` are horizontal bars, `rings` mark points of note, and `words` writes its notes in place.
enum class Mark {
  line,
  dashes,
  guide,
  points,
  rings,
  words,
  bars,
  rows,
  boxes,
  shares,
  correlations
};
TABMLP_ENUM_NAMES(Mark, {line, "line"}, {dashes, "dashes"}, {guide, "guide"}, {points, "points"},
                  {rings, "rings"}, {words, "words"}, {bars, "bars"}, {rows, "rows"},
                  {boxes, "boxes"}, {shares, "shares"}, {correlations, "correlations"})

// The data of one mark; page.js decides how it looks.
struct Series {
  Mark mark = Mark::line;
  std::string name{};  // in the legend, unless empty
  std::vector<double> x{};
  std::vector<double> y{};
  // Points' colours, rows' errors, five numbers for each box, or a grid's cells row after row.
  std::vector<double> z{};
  std::vector<std::string> notes{};  // for each point on hover, or each cell of a grid
  int colour = 0;

  void add(double at, double value) {
    x.push_back(at);
    y.push_back(value);
  }
  void add(double at, double value, const std::string& note) {
    add(at, value);
    notes.push_back(note);
  }
};

struct Axis {
  std::string title{};
  std::vector<std::string> labels{};  // of the positions 0, 1, ... if it is not a scale
  bool logarithmic = false;
  bool dates = false;  // values are seconds since 1970
};

struct Chart {
  std::string title;
  Axis x, y;
  std::vector<Series> series{};
  bool wide = false;

  // Adds a labelled horizontal bar to the first series, whose mark must be `rows`.
  void add_bar(const std::string& label, double length) {
    series[0].add(length, static_cast<double>(y.labels.size()));
    y.labels.push_back(label);
  }
};

// Markup. Everything else that a Page is given is plain text, whatever it holds.
struct Markup {
  std::string html;
};
Markup text(std::string_view plain);
Markup sparkline(const std::vector<double>& heights);

class Page {
 public:
  explicit Page(std::string_view title) : title_(title) {}

  void section(std::string_view title);
  void heading(std::string_view title);
  void paragraph(std::string_view plain, std::string_view style = "");
  void code(std::string_view summary, std::string_view plain);
  // The first row is the header. `sides` has '<' or '>' for each column; its last serves the rest.
  void table(const std::vector<std::vector<Markup>>& rows, std::string_view alignments);
  // A row of boxes, each of some lines, in the style "tiles" or "layers".
  void boxes(std::string_view style, const std::vector<std::vector<std::string>>& boxes);
  void charts(const std::vector<Chart>& charts);

  [[nodiscard]] std::string finish() const;

 private:
  std::string title_;
  std::string contents_;
  std::string body_;
};

}  // namespace tabmlp::html
