// A value means the same in training and in prediction, and in every chunk of a file.

#include "schema/values.h"

#include "base/display.h"
#include "support/reading.h"
#include "table/cells.h"

namespace tabmlp {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;

Strings followed_by(Strings cells, const std::string& last) {
  cells.push_back(last);
  return cells;
}

Strings days_of(const Values& values) {
  Strings days;
  for (const double seconds : values.numbers) days.push_back(date_text(seconds));
  return days;
}

TEST_F(Reading, AStrayCellDoesNotChangeTheDecimalMark) {
  for (const int rows : {2, 300}) {
    learn({"1,234.00", "950.50"});
    const Values values = apply(followed_by(Strings(rows, "8,876"), "1,5"));
    EXPECT_EQ(values.numbers[0], 8876);
    EXPECT_THAT(values.numbers.back(), IsNan());
    EXPECT_THAT(warned(), ElementsAre(AllOf(HasSubstr("'1,5'"), HasSubstr("read as missing"))));
  }
  EXPECT_THAT(apply({"8,876"}).numbers, ElementsAre(8876));
  EXPECT_THAT(warned(), IsEmpty());

  // The same holds without a model, as in inspect.
  EXPECT_EQ(learn(followed_by(Strings(300, "8,876"), "1,5")).numbers[0], 8876);
  EXPECT_THAT(warned(), ElementsAre(HasSubstr("is a guess"), HasSubstr("'1,5'")));
  EXPECT_EQ(learn(followed_by(Strings(300, "8.876"), "1,5"), {.numeric = "x"}).numbers[0], 8.876);
}

TEST_F(Reading, ATinyFileDoesNotChangeTheDecimalMarkInSilence) {
  learn({"1,234.00", "950.50"});
  for (const char* text :
       {"x,y\n\"8,876\",1\n\"1,5\",1\n", "x;y\n8,876;1\n1,5;1\n", "x\ty\n8,876\t1\n1,5\t1\n"}) {
    values(open(text));
    EXPECT_THAT(warned(), ElementsAre(HasSubstr("--decimal"))) << text;
  }
}

TEST_F(Reading, AWholeFileMayHaveAnotherDecimalMark) {
  learn({"1,234.00", "950.50"});
  EXPECT_THAT(values(open("x;y\n8.876;1\n1.234,5;1\n7,25;1\n")).numbers,
              ElementsAre(8876, 1234.5, 7.25));
  learn_file("x;y\n1,5;1\n2,25;2\n");
  EXPECT_THAT(values(open("x,y\n1.234,1\n")).numbers, ElementsAre(1.234));
  EXPECT_THAT(values(open("x;y\n1,234;1\n")).numbers, ElementsAre(1.234));
  EXPECT_THAT(warned(), IsEmpty());
}

TEST_F(Reading, NoNumberDependsOnItsChunk) {
  learn({"1,234.00", "950.50"});
  EXPECT_THAT(stream({Strings(300, "8,876"), {"8,876", "1,5"}})[1].numbers,
              ElementsAre(8876, IsNan()));
  EXPECT_THAT(stream({{"1,5", "2,5"}, {"8,876"}})[1].numbers, ElementsAre(8.876));
  EXPECT_THAT(error_of([&] { stream({{"8,876"}, {"1,5", "2,5"}}); }), HasSubstr("--decimal"));

  learn({"1", "2"});
  EXPECT_THAT(stream({{"1", "2", "3"}, {"4 kg"}})[1].numbers, ElementsAre(IsNan()));
  EXPECT_THAT(stream({{"5K"}, {"2M"}})[1].numbers, ElementsAre(2e6));
  EXPECT_THAT(error_of([&] { stream({{"2M"}, {"5K"}}); }), HasSubstr("multiplier"));
  EXPECT_THAT(error_of([&] { stream({{"1 kg"}, {"2 lb", "3 lb"}}); }), HasSubstr("one unit"));
}

TEST_F(Reading, NoLevelOrDateDependsOnItsChunk) {
  const Values levels = learn({"1,125", "0,5"}, {.categorical = "x"});
  EXPECT_THAT(stream({{"1,125"}})[0].keys, ElementsAre(levels.keys[1]));

  learn({"2024-01-31", "2024-02-01"});
  EXPECT_THAT(days_of(stream({{"31/01/2024"}, {"01/02/2024"}})[1]), ElementsAre("2024-02-01"));
  EXPECT_THAT(error_of([&] {
                stream({{"31/01/2024"}, {"01/31/2024"}});
              }),
              HasSubstr("cannot start with the day"));
}

TEST_F(Reading, OnlyDoubtsAreWarnings) {
  const Strings numbers = generated(100, [](int row) { return std::to_string(row); });
  learn(followed_by(numbers, "oops"));
  EXPECT_THAT(notices.back(), HasSubstr("'oops'"));
  apply({"1", "-", "unknown"});
  EXPECT_THAT(warned(), IsEmpty());

  apply({"1", "oops", "what"});
  EXPECT_THAT(warned(), ElementsAre(HasSubstr("--na-values")));
  apply({"1 kg", "2 kg"});
  EXPECT_THAT(warned(), ElementsAre(HasSubstr("a unit not seen in training")));
  learn({"1 kg", "2 kg"});
  apply(followed_by(numbers, "3 lb"));
  EXPECT_THAT(warned(), ElementsAre(HasSubstr("not being in 'kg'")));
  learn({"10%", "20%"});
  apply({"15"});
  EXPECT_THAT(warned(), ElementsAre(HasSubstr("percent sign")));
}

TEST_F(Reading, AmountsAreReadAtTheirSize) {
  for (const Strings& cells : std::vector<Strings>{
           {"18.50M", "2.30B", "850K"},
           {"18500000", "2.3bn", "850k"},
           {"$18.5M", "$2,300M", "$850,000.00"},
           {"£18.5m", "£2.3b", "£0.85m"},
           {"18,5 M €", "2,3 B €", "850 K €"},
           {"1850万", "23亿", "85万"},
           {"1850万元", "23亿元", "850000元"},
       }) {
    EXPECT_THAT(learn(cells).numbers, ElementsAre(18.5e6, 2.3e9, 850e3)) << cells[0];
    EXPECT_THAT(apply({"5M", "7"}).numbers, ElementsAre(5e6, 7)) << cells[0];
  }
  EXPECT_THAT(learn({"100M", "400M"}).numbers, ElementsAre(100, 400));
  EXPECT_THAT(learn({"273 K", "300 K"}).numbers, ElementsAre(273, 300));
  EXPECT_THAT(learn({"5kr", "6kr"}).numbers, ElementsAre(5, 6));
  EXPECT_THAT(warned(), IsEmpty());
  EXPECT_THAT(learn({"1.5M", "2M", "900000"}).numbers, ElementsAre(1.5, 2, 900000));
  EXPECT_THAT(warned(), ElementsAre(HasSubstr("'900000'")));

  // Release 0.1 took the letters for a unit, and its models learned on that scale.
  schema.columns[0].unit = "K";
  EXPECT_THAT(apply({"850K"}).numbers, ElementsAre(850));
}

TEST_F(Reading, OffsetsMustBeAsInTraining) {
  const Strings zoned = {"2024-03-01 08:00-07:00", "2024-03-02 09:00-07:00"};
  const Strings local = {"2024-03-01 08:00", "2024-03-02 09:00"};
  learn(zoned);
  apply({"2024-03-01T15:00:00Z"});
  EXPECT_THAT(warned(), IsEmpty());
  apply(local);
  EXPECT_THAT(warned(), ElementsAre(AllOf(HasSubstr("2 cells"), HasSubstr("without an offset"))));
  learn(local);
  apply(zoned);
  EXPECT_THAT(warned(), ElementsAre(HasSubstr("with an offset")));
}

TEST_F(Reading, TwoDigitYearsGiveTheShortestSpan) {
  EXPECT_THAT(days_of(learn({"3/14/52", "1/2/75", "7/30/01"})),
              ElementsAre("1952-03-14", "1975-01-02", "2001-07-30"));
  EXPECT_THAT(days_of(apply({"3/14/45", "3/14/10"})), ElementsAre("1945-03-14", "2010-03-14"));
  EXPECT_THAT(days_of(learn({"14-Mar-52", "2-Jan-60"})), ElementsAre("1952-03-14", "1960-01-02"));
  EXPECT_THAT(days_of(learn({"520314", "750102"}, {.date_format = "%y%m%d"})),
              ElementsAre("1952-03-14", "1975-01-02"));
  EXPECT_THAT(days_of(learn({"3/14/21", "3/14/24"})), ElementsAre("2021-03-14", "2024-03-14"));
  learn({"3/14/1931", "3/14/1960"});
  EXPECT_THAT(days_of(apply({"3/14/35"})), ElementsAre("1935-03-14"));
  EXPECT_THAT(warned(), IsEmpty());
  learn(generated(
      90, [](int row) { return "3/14/" + std::to_string(100 + (row * 10 / 9)).substr(1); }));
  EXPECT_THAT(warned(), ElementsAre(HasSubstr("four digits")));
}

TEST_F(Reading, TimesOfDayAreSeconds) {
  EXPECT_THAT(learn({"00:00", "8:30", "8:30:15 pm", ""}).numbers,
              ElementsAre(0, 30600, 73815, IsNan()));
  EXPECT_EQ(schema.columns[0].type, ColumnType::numeric);
  EXPECT_THAT(learn({"0830", "1400"}, {.date_format = "%H%M"}).numbers, ElementsAre(30600, 50400));
  EXPECT_THAT(warned(), IsEmpty());
  apply({"8.5"});
  EXPECT_THAT(warned(), ElementsAre(HasSubstr("08:30")));
  EXPECT_EQ(type_of("x", {"09:00-17:00", "10:00-18:00"}), "categorical");
}

TEST_F(Reading, PeriodsAreTheirFirstDays) {
  EXPECT_THAT(days_of(learn({"2024Q2", "Q2 2024", "2024-Q2", "2024-04-01/2024-04-07"})),
              Each("2024-04-01"));
}

TEST_F(Reading, AModelOfVersion1ReadsPeriodsAsOrdinals) {
  Cells cells = Column("x", Strings{"2024-01-01", ""}).cells();
  cells.period_ordinals = {648};
  learn({"646", "647"}, {.numeric = "x"});
  schema.float32_as_decimal = false;
  EXPECT_THAT(values(Table({Column("x", cells)})).numbers, ElementsAre(648, IsNan()));
}

TEST_F(Reading, DateFormatsWorkOrAreErrors) {
  const auto read = [&](const std::string& format, const std::string& cell) {
    const double seconds = learn({cell, ""}, {.date_format = format}).numbers.at(0);
    EXPECT_TRUE(schema.columns[0].type == ColumnType::date || schema.columns[0].time_of_day)
        << format;
    return seconds;
  };
  constexpr double kNewYear = 1704067200;
  EXPECT_EQ(read("%s", "1704067200"), kNewYear);
  EXPECT_EQ(read("%Y", "2024"), kNewYear);
  EXPECT_EQ(read("%m|%Y", "01|2024"), kNewYear);
  EXPECT_EQ(read("%-d|%-m|%Y", "2|1|2024"), kNewYear + 86400);
  EXPECT_EQ(read("%Y%m%d_%H%M%S.%f", "20240101_000001.250"), kNewYear + 1.25);
  EXPECT_EQ(read("%Y%m%d_%H:%M:%S,%f", "20240101_00:00:01,250000000"), kNewYear + 1.25);
  for (const std::string time : {"01:00+01:00", "01:00+0100", "00:00Z"}) {
    EXPECT_EQ(read("%Y%m%d_%H:%M%z", "20240101_" + time), kNewYear) << time;
  }
  EXPECT_EQ(read("%H:%M", "01:30"), 5400);
  EXPECT_EQ(read("%Hh%M", "1h30"), 5400);
  EXPECT_THAT(warned(), IsEmpty());

  const auto refusal = [&](const std::string& format) {
    return error_of<UsageError>([&] { read(format, "01|02|2024"); });
  };
  EXPECT_THAT(refusal("%d|%m|%Q"), HasSubstr("unknown directive '%Q'"));
  EXPECT_THAT(refusal("DD|MM|YYYY"), HasSubstr("needs a year"));
  EXPECT_THAT(refusal("%Y %f"), HasSubstr("%S.%f"));
  EXPECT_THAT(refusal("%Y|%m|%d"), HasSubstr("fits no column"));
  learn({"01|02|2024", "2024|02|01", "2024|02|02"}, {.date_format = "%d|%m|%Y"});
  EXPECT_THAT(warned(), ElementsAre(HasSubstr("not read as dates")));

  learn_file("t,n,user_id\n1704067200,5,1700000001\n1704067300,6,1700000002\n",
             {.date_format = "%s"});
  EXPECT_EQ(schema.columns[1].type, ColumnType::numeric);
  EXPECT_EQ(schema.columns[2].type, ColumnType::id);
}

TEST_F(Reading, TrueIsOneAndFalseIsZero) {
  const Values words = learn({"True", "False", "True"});
  EXPECT_EQ(apply({"1", "0", "1.0"}).keys, words.keys);
  EXPECT_EQ(level_key(schema.columns[0], "1"), level_key(schema.columns[0], "TRUE"));
  EXPECT_THAT(learn({"True", "0", "1", "False"}).codes, ElementsAre(1, 0, 1, 0));
  const Values digits = learn({"1", "0"}, {.categorical = "x"});
  EXPECT_EQ(apply({"true", "FALSE"}).keys, digits.keys);
  learn({"1", "0"});
  EXPECT_THAT(apply({"True", "false"}).numbers, ElementsAre(1, 0));
  learn({"1", "250"});
  EXPECT_THAT(apply({"True"}).numbers, ElementsAre(IsNan()));
}

TEST_F(Reading, RecurringSpellingsOfANumberAreDifferentClasses) {
  const Options classes{.target = "x", .task = "classification"};
  const Values codes =
      learn({"250.10", "250.1", "250.10", "250.1", "1", "1.0", "1", "1.0"}, classes);
  EXPECT_THAT(codes.labels, ElementsAre("1", "250.1", "250.10"));
  EXPECT_THAT(notices, Contains(HasSubstr("'250.1' and '250.10' are kept apart")));
  EXPECT_THAT(apply({"250.10"}).keys, ElementsAre(codes.keys[2]));
  EXPECT_EQ(level_key(schema.columns[0], "250.10"), codes.keys[2]);
  EXPECT_THAT(learn({"250.10", "250.1", "250.1", "7"}, classes).labels, ElementsAre("7", "250.1"));
  EXPECT_THAT(notices, Contains(HasSubstr("'250.1' and '250.10' are merged")));
}

TEST_F(Reading, AClassIsSpelledAlikeWhateverTheCounts) {
  for (const std::string commonest : {"Yes", "YES", "yes"}) {
    EXPECT_THAT(learn({commonest, commonest, "YES", "yes", "Yes", "no"}, {.target = "x"}).labels,
                ElementsAre("no", "Yes"));
  }
}

}  // namespace
}  // namespace tabmlp
