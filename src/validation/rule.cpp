#include "validation/rule.h"

#include <array>
#include <utility>

#include "base/fail.h"
#include "base/strings.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

constexpr int kDeepest = 32;
constexpr std::string_view kWordEnds = " \t\r\n()<>=!&|";

// Longer signs come before their prefixes.
constexpr std::array<std::pair<std::string_view, Comparison>, 7> kSigns = {{
    {"<=", Comparison::at_most},
    {">=", Comparison::at_least},
    {"==", Comparison::equal},
    {"!=", Comparison::unequal},
    {"<", Comparison::less},
    {">", Comparison::greater},
    {"=", Comparison::equal},
}};

// A recursive descent parser of this grammar, in which braces mean zero or more times:
//   either = both {"or" both}
//   both   = term {"and" term}
//   term   = "not" term | "(" either ")" | word sign word
class RuleParser {
 public:
  explicit RuleParser(std::string_view text) : text_(text), rest_(trim(text)) {}

  Rule parse() && {
    either(0);
    if (!rest_.empty()) expected("'and' or 'or'");
    return std::move(rule_);
  }

 private:
  void either(int depth) {
    both(depth);
    while (take_keyword("or")) {
      both(depth);
      rule_.push_back({RuleStep::Kind::either});
    }
  }

  void both(int depth) {
    term(depth);
    while (take_keyword("and")) {
      term(depth);
      rule_.push_back({RuleStep::Kind::both});
    }
  }

  void term(int depth) {
    if (depth > kDeepest) expected(fmt::format("at most {} levels of nesting", kDeepest));
    if (take_keyword("not")) {
      term(depth + 1);
      rule_.push_back({RuleStep::Kind::negate});
    } else if (take("(")) {
      either(depth + 1);
      if (!take(")")) expected("')'");
    } else {
      rule_.push_back({.column = word("a column"), .comparison = sign(), .value = word("a value")});
    }
  }

  Comparison sign() {
    for (const auto& [spelling, comparison] : kSigns) {
      if (take(spelling)) return comparison;
    }
    expected("one of < <= == != >= > (a name with spaces needs quotes)");
  }

  std::string word(std::string_view what) {
    const bool quoted = rest_.find_first_of("'\"`") == 0;
    const std::size_t end = quoted ? rest_.find(rest_[0], 1) : bare_word().size();
    if (end == std::string_view::npos) expected("a closing quote");
    if (end == 0) expected(what);
    const std::string_view found = quoted ? rest_.substr(1, end - 1) : rest_.substr(0, end);
    rest_ = trim(rest_.substr(quoted ? end + 1 : end));
    return std::string(found);
  }

  [[nodiscard]] std::string_view bare_word() const {
    return rest_.substr(0, rest_.find_first_of(kWordEnds));
  }

  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_ = trim(rest_.substr(prefix.size()));
    return true;
  }

  bool take_keyword(std::string_view keyword) {
    return fold(bare_word()) == keyword && take(bare_word());
  }

  [[noreturn]] void expected(std::string_view what) const {
    fail<UsageError>("--drop-rows {}: expected {} at {}", quote(text_), what,
                     rest_.empty() ? "the end" : quote(rest_));
  }

  std::string_view text_;
  std::string_view rest_;
  Rule rule_;
};

}  // namespace

Rule parse_rule(std::string_view text) { return RuleParser(text).parse(); }

}  // namespace tabmlp
