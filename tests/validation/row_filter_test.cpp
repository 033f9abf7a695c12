#include "validation/row_filter.h"

#include "support/scratch.h"

namespace tabmlp {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Texts = std::vector<std::string>;

class RowFilter : public testing::Test {
 protected:
  Rows dropped(Options options, const Rows& candidates = {0, 1, 2, 3, 4, 5}) {
    options.target = "price";
    options.numeric = {"lot area", "2nd", "price"};
    options.categorical = "zone";
    options.task = "regression";
    const Context context{.on_notice = [&](const std::string& text) { notice_ = text; }};
    const std::vector<bool> marks =
        rows_to_drop(table_, infer_schema(table_, options, {}), candidates, options, context);
    Rows rows;
    for (std::uint32_t row = 0; row < marks.size(); ++row) {
      if (marks[row]) rows.push_back(row);
    }
    return rows;
  }
  Rows matching(const std::string& rule) { return dropped({.drop_rows = {rule}}); }
  std::string refusal(const std::string& rule) {
    return error_of<UsageError>([&] { return matching(rule); });
  }

  const Table table_{{
      Column("lot area", Texts{"10", "12", "11", "900", "", "13"}),
      Column("2nd", Texts{"0", "0", "0", "0", "7", "9"}),
      Column("zone", Texts{"A", "C (all)", "A", "Bay", "Bay", ""}),
      Column("sold", Texts{"2020-01-05", "2020-03-01", "2021-01-01", "2021-06-01", "2022-01-01",
                           "2022-02-02"}),
      Column("price", Texts{"-500.5", "2.5", "3.5", "4.5", "5.5", "6.5"}),
  }};
  std::string notice_;
};

TEST_F(RowFilter, ComparesNumbersLevelsAndDates) {
  EXPECT_THAT(matching("`lot area` > 12 and price < 5"), ElementsAre(3));
  EXPECT_THAT(notice_, HasSubstr("keeps 1 row out"));
  EXPECT_THAT(matching("2nd>=7"), ElementsAre(4, 5));
  EXPECT_THAT(matching("price <= -1e2"), ElementsAre(0));
  EXPECT_THAT(matching("zone == 'C (all)'"), ElementsAre(1));
  EXPECT_THAT(matching("sold < 2021-01-01"), ElementsAre(0, 1));
}

TEST_F(RowFilter, NotBindsTighterThanAndThanOr) {
  EXPECT_THAT(matching("zone == A or zone == Bay AND price > 5"), ElementsAre(0, 2, 4));
  EXPECT_THAT(matching("(zone == A or zone == Bay) and price > 5"), ElementsAre(4));
  EXPECT_THAT(matching("not zone == A and price < 4"), ElementsAre(1));
}

TEST_F(RowFilter, AMissingValueMatchesNeitherAComparisonNorItsOpposite) {
  EXPECT_THAT(matching("not \"lot area\" > 11"), ElementsAre(0, 2));
  EXPECT_THAT(matching("zone != A"), ElementsAre(1, 3, 4));
}

TEST_F(RowFilter, RulesAddUpAndMarkOnlyCandidates) {
  EXPECT_THAT(dropped({.drop_rows = {"price < 3", "price > 6"}}, {1, 2, 5}), ElementsAre(1, 5));
}

TEST_F(RowFilter, OutliersAreFoundInFeaturesAndTheTargetButNotWithoutASpread) {
  EXPECT_THAT(dropped({.drop_outliers = 4}), ElementsAre(0, 3));
}

TEST_F(RowFilter, BadRulesSayWhatIsWrong) {
  EXPECT_THAT(refusal(""), HasSubstr("expected a column at the end"));
  EXPECT_THAT(refusal("lot area > 3"), HasSubstr("needs quotes"));
  EXPECT_THAT(refusal("price > 3 && price < 5"), HasSubstr("'and' or 'or' at '&& price < 5'"));
  EXPECT_THAT(refusal("(price > 3"), HasSubstr("expected ')'"));
  EXPECT_THAT(refusal("zone == 'A"), HasSubstr("closing quote"));
  EXPECT_THAT(refusal(std::string(100000, '(')), HasSubstr("nesting"));
  EXPECT_THAT(refusal("price > 3x"), HasSubstr("not a number"));
  EXPECT_THAT(refusal("zone > A"), HasSubstr("== or !="));
  EXPECT_THAT(refusal("zone == Bai"), HasSubstr("did you mean 'Bay'"));
  EXPECT_THAT(error_of([&] { return matching("prise > 3"); }), HasSubstr("price"));
  EXPECT_THAT(error_of([&] { return matching("price < 99"); }), HasSubstr("leaves no rows"));
}

}  // namespace
}  // namespace tabmlp
