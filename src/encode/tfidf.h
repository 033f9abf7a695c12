#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/archive.h"
#include "base/named.h"
#include "encode/inputs.h"
#include "encode/terms.h"

namespace tabmlp {

enum class TextNorm { l1, l2, none };
TABMLP_ENUM_NAMES(TextNorm, {l1, "l1"}, {l2, "l2"}, {none, "none"})

struct TextSettings {
  bool lowercase = true;
  bool english_stop_words = false;
  TextNorm norm = TextNorm::l2;
  int ngrams = 1;
  bool sublinear = false;
  std::size_t max_terms = 100000;
  int min_texts = 1;  // a term must occur in this many texts to be kept
};

// Turns a text into sparse TF-IDF weights, as scikit-learn's TfidfVectorizer does.
class Tfidf {
 public:
  Tfidf() = default;
  Tfidf(std::span<const std::string_view> texts, const TextSettings& settings);

  [[nodiscard]] const std::vector<std::string>& terms() const { return terms_.list(); }  // sorted

  // Appends the text's weights in order of term. Safe from many threads.
  void encode(std::string_view text, std::vector<SparseEntry>& weights) const;

  friend void fields(Archive& archive, Tfidf& tfidf);

 private:
  TextSettings settings_;
  TermSet terms_;
  std::vector<float> idf_;
};

}  // namespace tabmlp
