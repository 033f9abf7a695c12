#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

// Cuts texts into terms for TF-IDF. A token is a word, and a term is an n-gram of tokens.
namespace tabmlp {

// Distinct strings, numbered in the order they were added.
class TermSet {
 public:
  static constexpr std::uint32_t kAbsent = UINT32_MAX;

  [[nodiscard]] const std::vector<std::string>& list() const { return terms_; }
  [[nodiscard]] std::uint32_t find(std::string_view term) const { return slots_[slot_of(term)]; }
  std::uint32_t find_or_add(std::string_view term);

 private:
  [[nodiscard]] std::size_t slot_of(std::string_view term) const;

  std::vector<std::string> terms_;
  // A hash table of indices into `terms_`, with linear probing. It is at most half full, and its
  // size is a power of two.
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(2, kAbsent);
};

// The tokens of a text, in Unicode's NFKC form: each run of two or more letters, marks, digits and
// underscores, and each Chinese or Japanese character.
class Tokens {
 public:
  Tokens(std::string_view text, bool fold_case, bool drop_stop_words);

  // Calls visit(term) for every run of up to `longest` tokens, joined by spaces.
  template <class Visit>
  void for_each_term(int longest, const Visit& visit) const {
    for (std::size_t first = 0; first + 1 < starts_.size(); ++first) {
      for (std::size_t end = first + 1; end < starts_.size() && end <= first + longest; ++end) {
        visit(std::string_view(&joined_[starts_[first]], starts_[end] - starts_[first] - 1));
      }
    }
  }

  // Calls visit(stem) for each token of five or more characters. Its stem is the first five and a
  // hyphen, which joins "terrible" with "terribly" in any language that inflects at the end.
  void for_each_stem(const std::function<void(std::string_view)>& visit) const;

 private:
  // The tokens, each followed by a space, so that every term is a substring.
  std::string joined_;
  std::vector<std::size_t> starts_{0};  // Where each token starts in `joined_`, and then its end.
};

}  // namespace tabmlp
