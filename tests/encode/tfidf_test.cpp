#include "encode/tfidf.h"

#include <nlohmann/json.hpp>

#include "support/scratch.h"

namespace tabmlp {
namespace {

using Strings = std::vector<std::string>;
using testing::UnorderedElementsAre;

TextSettings settings_from(const nlohmann::json& arguments) {
  const nlohmann::json norm = arguments.value("norm", nlohmann::json("l2"));
  return {.lowercase = arguments.value("lowercase", true),
          .english_stop_words = arguments.contains("stop_words"),
          .norm = norm.is_null() ? TextNorm::none : from_name<TextNorm>(norm.get<std::string>()),
          .ngrams = arguments.value("ngram_range", std::vector{1, 1})[1],
          .sublinear = arguments.value("sublinear_tf", false),
          .max_terms = arguments.value("max_features", std::size_t{1000}),
          .min_texts = arguments.value("min_df", 1)};
}

Tfidf saved_and_loaded(Tfidf saved) {
  Tfidf loaded;
  Archive::load(Archive::save("test", 1, [&](Archive& archive) { archive("t", saved); }), "test", 1,
                [&](Archive& archive) { archive("t", loaded); });
  return loaded;
}

Strings terms_of(std::string_view text, int ngrams = 1) {
  return Tfidf({&text, 1}, {.ngrams = ngrams}).terms();
}

TEST(Tfidf, MatchesScikitLearnAfterSaving) {
  const auto fixture =
      nlohmann::json::parse(read_file(TABMLP_SOURCE_DIR "/tests/fixtures/sklearn.json"));
  const Strings seen = fixture.at("texts");
  Strings texts = seen;
  for (const auto& text : fixture.at("unseen_texts")) texts.push_back(text);
  for (const auto& test : fixture.at("tfidf")) {
    SCOPED_TRACE(test["settings"].dump());
    const Tfidf tfidf = saved_and_loaded(
        {std::vector<std::string_view>(seen.begin(), seen.end()), settings_from(test["settings"])});
    ASSERT_EQ(tfidf.terms(), test["terms"].get<Strings>());
    std::vector<SparseEntry> weights;
    for (std::size_t row = 0; row < texts.size(); ++row) {
      const auto& expected = test["rows"][row];
      const std::size_t first = weights.size();
      tfidf.encode(texts[row], weights);
      ASSERT_EQ(weights.size() - first, expected["terms"].size());
      for (std::size_t i = 0; first + i < weights.size(); ++i) {
        EXPECT_EQ(weights[first + i].index, expected["terms"][i].get<std::uint32_t>());
        EXPECT_NEAR(weights[first + i].value, expected["weights"][i], 1e-6);
      }
    }
  }
}

TEST(Tfidf, FoldsCaseAndAccentForms) {
  EXPECT_THAT(terms_of("CAFÉ cafe\u0301 Straße STRASSE ＯＫ"),
              UnorderedElementsAre("café", "strasse", "ok"));
}

TEST(Tfidf, KeepsWordsWithMarksWhole) {
  EXPECT_THAT(terms_of("हिन्दी भाषा, น้ี"), UnorderedElementsAre("हिन्दी", "भाषा", "น้ี"));
}

TEST(Tfidf, TakesChineseAndJapaneseByCharacter) {
  EXPECT_THAT(terms_of("好吃。ok", 2), UnorderedElementsAre("好", "吃", "ok", "好 吃", "吃 ok"));
  EXPECT_THAT(terms_of("すしパン"), UnorderedElementsAre("す", "し", "パ", "ン"));
}

TEST(Tfidf, RefusesImpossibleSettingsWhenLoading) {
  const std::string_view text = "two words";
  EXPECT_THAT(error_of([&] {
                return saved_and_loaded(Tfidf({&text, 1}, {.ngrams = 99}));
              }),
              testing::HasSubstr("bad t.ngrams"));
}

}  // namespace
}  // namespace tabmlp
