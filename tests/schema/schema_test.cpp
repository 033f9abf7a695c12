#include "schema/schema.h"

#include <cmath>

#include "support/reading.h"

namespace tabmlp {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

Strings cycle(int low, int high) {
  return generated(100, [&](int row) { return std::to_string(low + (row % (high - low + 1))); });
}

TEST_F(Reading, NumbersAsPeopleWriteThem) {
  for (const Strings& cells : std::vector<Strings>{
           {"1234.5", "-0.25", "7"},
           {"1234,5", "-0,25", "7"},
           {"1,234.50", "-.25", "+7"},
           {"1.234,50", "−0,25", "7,0"},
           {"1 234,5", "0,25-", "07"},
           {"1'234.5", "(0.25)", "７"},
           {"$1,234.50", "-$0.25", "$7"},
           {"1.234,5\u00a0€", "-0,25 €", "€7"},
           {"123450%", "-25 %", "700%"},
           {"1234.5 kg", "-0.25kg", "7 kg"},
           {"1.2345E3", "-2.5e-01", "7e0"},
       }) {
    EXPECT_THAT(learn(cells).numbers, ElementsAre(1234.5, -0.25, 7)) << cells[0];
  }
}

TEST_F(Reading, AmbiguousMarksAreNeverSilent) {
  EXPECT_THAT(learn({"５．６４０", "1.250"}).numbers, ElementsAre(5.64, 1.25));
  EXPECT_THAT(error_of([&] { learn_file("x;y\n1,234;1\n2,500;2\n"); }),
              AllOf(HasSubstr("line 2, column 'x'"), HasSubstr("--decimal")));
  EXPECT_THAT(learn_file("x;y\n1,234;1\n2,500;2\n", {.decimal = ","}).numbers,
              ElementsAre(1.234, 2.5));
  EXPECT_THAT(values(open("x;y\n1,500;1\n")).numbers, ElementsAre(1.5));
  EXPECT_THAT(learn_file("x;y\n1.234;1,5\n950;2\n").numbers, ElementsAre(1234, 950));
  EXPECT_THAT(warned(), ElementsAre(HasSubstr("--decimal .")));
  EXPECT_THAT(values(open("x;y\n2.500;1\n")).numbers, ElementsAre(2500));
  EXPECT_THAT(values(open("x,y\n2.5,1\n")).numbers, ElementsAre(2.5));
  EXPECT_THAT(learn_file("x,y\n\"1,234\",1\n950,2\n").numbers, ElementsAre(1234, 950));
  EXPECT_THAT(warned(), ElementsAre(HasSubstr("--decimal ,")));
}

TEST_F(Reading, MissingAndUnparsedCells) {
  for (const char* gap :
       {"", " ", "NA", "NaN", "n/a", "?", "null", "#DIV/0!", "inf", "1e999", "oops"}) {
    EXPECT_THAT(learn({"1", "2", gap, "3", "4"}).numbers, ElementsAre(1, 2, IsNan(), 3, 4)) << gap;
  }
  EXPECT_THAT(warnings.back(), HasSubstr("column 'x': 1 cell (row 3: 'oops') read as missing"));
  EXPECT_THAT(learn({"1", "-999.0", "2"}, {.na_values = "-999"}).numbers,
              ElementsAre(1, IsNan(), 2));
  EXPECT_THAT(apply({"-999"}).numbers, ElementsAre(IsNan()));
  EXPECT_THAT(learn({"None", "NA", "Brick"}).codes, ElementsAre(1, -1, 0));
  learn({"1.5", "2", "oops", "3", "4"}, {.target = "x"});
  EXPECT_THAT(warnings.back(), AllOf(HasSubstr("'oops'"), HasSubstr("without a target")));
  learn({"1 kg", "2 kg"});
  EXPECT_THAT(apply({"3 lb", "4"}).numbers, ElementsAre(IsNan(), 4));
}

TEST_F(Reading, NoticesAddUpOverChunks) {
  learn({"1", "2"});
  stream(std::vector(4, Strings{"1", "bad"}));
  EXPECT_THAT(warned(), ElementsAre(HasSubstr("4 cells")));
}

TEST_F(Reading, Dates) {
  constexpr double kJanuary31 = 1706659200, kFebruary1 = kJanuary31 + 86400;
  for (const Strings& cells : std::vector<Strings>{
           {"2024-01-31", "2024/2/1"},
           {"20240131", "20240201"},
           {"31/01/2024", "01/02/2024"},
           {"1/31/24", "2/1/24"},
           {"31.01.2024 00:00", "1.2.2024 0:00:00"},
           {"January 31st, 2024", "Thu, 1 Feb 2024 12:00 AM"},
           {"31-Jan-24", "Feb 2024"},
           {"2024-01-31T00:00:00.000Z", "2024-02-01 05:30:00+05:30"},
           {"2024年1月31日", "2024年2月"},
       }) {
    EXPECT_THAT(learn(cells).numbers, ElementsAre(kJanuary31, kFebruary1)) << cells[0];
    EXPECT_EQ(schema.columns[0].type, ColumnType::date);
  }
  EXPECT_THAT(learn({"24.031", "24.032"}, {.date_format = "%y.%j"}).numbers,
              ElementsAre(kJanuary31, kFebruary1));
  EXPECT_EQ(type_of("version", {"1.2.10", "2.1.11"}), "categorical");
}

TEST_F(Reading, DayAndMonthAreNeverGuessed) {
  const Strings cells = {"01/02/2024", "03/04/2024"};
  EXPECT_THAT(error_of([&] { learn(cells); }),
              AllOf(HasSubstr("row 1"), HasSubstr("--date-format")));
  const Values given = learn(cells, {.date_format = "%d/%m/%Y"});
  learn({"31/01/2024", "01/02/2024"});
  EXPECT_EQ(apply(cells).numbers, given.numbers);
  EXPECT_EQ(apply({"2024-02-01", "2024-04-03"}).numbers, given.numbers);
  EXPECT_THAT(error_of([&] {
                apply({"01/02/2024", "01/31/2024"});
              }),
              HasSubstr("'01/31/2024' cannot start with the day"));
}

TEST_F(Reading, LevelsMatchByValue) {
  const Values numbers =
      learn({"10", "2", "2.0", "02", "2", "12345678901234567891"}, {.categorical = "x"});
  EXPECT_THAT(numbers.keys, ElementsAre("2", "10", "12345678901234567891"));
  EXPECT_THAT(numbers.codes, ElementsAre(1, 0, 0, 0, 0, 2));
  EXPECT_THAT(values(Table({{"x", std::vector{10.0}}})).keys, ElementsAre("10"));
  EXPECT_EQ(level_key(schema.columns[0], " 2.00"), "2");

  const Values words = learn({"Café  Noir", "CAFE\u0301 NOIR", "Café Noir", "True"});
  EXPECT_THAT(words.labels, ElementsAre("Café Noir", "True"));
  EXPECT_EQ(apply({"TRUE"}).keys[0], words.keys[1]);
  EXPECT_THAT(learn({"AA", "Aa", "aa"}).keys, ElementsAre("AA", "Aa", "aa"));
  EXPECT_THAT(notices.back(), HasSubstr("kept apart"));
}

TEST_F(Reading, Types) {
  const Strings count = cycle(1, 100);
  for (const char* name : {"Id", "PassengerId", "customerID", "user_id", "USERID", "Unnamed: 0"}) {
    EXPECT_EQ(type_of(name, count), "id") << name;
    EXPECT_EQ(schema.columns[0].role, Role::id);
  }
  EXPECT_EQ(type_of("x", count), "numeric");
  EXPECT_EQ(type_of("paid", {"5", "9", "70"}), "numeric");
  EXPECT_EQ(type_of("heat index", count), "numeric");
  EXPECT_EQ(type_of("store_id", cycle(1, 5)), "categorical");
  EXPECT_EQ(type_of("zip", {"02134", "90210", "02134"}), "categorical");
  EXPECT_EQ(type_of("ref", generated(30, [](int i) { return "A" + std::to_string(i); })), "id");
  EXPECT_EQ(type_of("x", {"0", "1", "2", "3+", "3+"}), "categorical");
  EXPECT_EQ(type_of("x", {"5", "5.0"}), "constant");
  EXPECT_EQ(type_of("x", {"", "NA"}), "constant");
  EXPECT_EQ(type_of("x", {"5", ""}), "categorical");
  EXPECT_EQ(type_of("x", {"it was very good", "not at all my thing", "I would go again"}), "text");
  EXPECT_EQ(type_of("x", {"味道很好，送得也快", "等了两个小时才到", "分量太少不会再点"}), "text");
}

TEST_F(Reading, Tasks) {
  EXPECT_EQ(task_of({"yes", "no"}), "classification");
  EXPECT_THAT(notices, Contains(HasSubstr("because 'x' holds words (--task overrides)")));
  EXPECT_EQ(task_of(cycle(0, 1)), "classification");
  EXPECT_EQ(task_of(cycle(0, 9)), "classification");
  EXPECT_EQ(task_of(cycle(3, 9)), "regression");
  EXPECT_EQ(task_of(cycle(0, 20)), "regression");
  EXPECT_EQ(task_of(cycle(0, 20), {}, "class"), "classification");
  EXPECT_EQ(task_of(cycle(1, 5), {.metric = "rmse"}), "regression");
  EXPECT_EQ(task_of(cycle(3, 9), {.loss = "cross_entropy"}), "classification");
  EXPECT_EQ(task_of(cycle(3, 9), {.class_weight = "balanced"}), "classification");
  EXPECT_THAT(error_of([&] {
                task_of({"a", "b"}, {.task = "regression"});
              }),
              HasSubstr("row 1, column 'x': 'a' is not a number"));
  EXPECT_THAT(error_of([&] { task_of({"", "NA"}); }), HasSubstr("has no values"));
}

TEST_F(Reading, OptionsGiveRoles) {
  const std::string text = "k,g,t,w,junk,Price\n007,1,1,1,01/02/2024,5.5\n008,2,2,2,02/03/2024,6\n";
  learn_file(
      text,
      {.target = "price", .id = "k", .ignore = "junk", .weight = "w", .group = "g", .time = "t"});
  Strings found;
  for (const ColumnSchema& column : schema.columns) {
    found.push_back(name_of(column.type) + " " + name_of(column.role));
  }
  EXPECT_THAT(found, ElementsAre("id id", "categorical unused", "numeric feature", "numeric weight",
                                 "categorical unused", "numeric target"));
  EXPECT_THAT(error_of<UsageError>([&] { learn_file(text, {.target = "Prise"}); }),
              HasSubstr("did you mean 'Price'"));
  EXPECT_THAT(error_of<UsageError>([&] { learn_file(text, {.target = "w", .ignore = "w"}); }),
              HasSubstr("both --target and --ignore"));
  EXPECT_THAT(error_of([&] { learn_file("a,b\n"); }), HasSubstr("no rows"));
}

TEST_F(Reading, TheSchemaFindsTheHeaderOfNewRows) {
  learn_file("x,city,y\n1,Oslo,2.5\n2,Rome,3\n", {.target = "y"});
  for (const char* text : {"CITY;X\nOslo;7\n", "Rows to score, by city\n\nx,city\n7,Oslo\n",
                           "7,Oslo\n", "7,Oslo,1\n", "extra,city,x\n1,Oslo,7"}) {
    EXPECT_THAT(values(open(text)).numbers, ElementsAre(7)) << text;
  }
  EXPECT_EQ(open("x,city\n").rows(), 0);
  EXPECT_THAT(error_of([&] { values(open("x,citty\n1,a\n"), "city"); }),
              AllOf(HasSubstr("lacks the column 'city'"), HasSubstr("'citty'")));

  learn_file("0.5,a,3\n1.5,b,4\n", {.target = "1"});
  EXPECT_THAT(values(open("c,9\n"), "3").numbers, ElementsAre(9));
  learn_file("0,1,2\n5,3,9\n7,8,4\n", {.target = "2"});
  EXPECT_THAT(values(open("0,1\n6,6\n"), "1").numbers, ElementsAre(6));
  learn_file("text,y\nfine,1\nbad,0\n", {.target = "y"});
  EXPECT_EQ(open("Reviews\ntext\n\"good, cheap\"\n\"\"\nso so\n").rows(), 3);
}

TEST_F(Reading, TheSchemaIsSavedAndChecked) {
  learn_file("x,d,y\n1 kg,31/01/2024,a\n2 kg,01/02/2024,b\n", {.na_values = "-9", .target = "y"});
  const auto reload = [&] {
    const auto visit = [&](Archive& archive) { archive("schema", schema); };
    const std::string bytes = Archive::save("test", 1, visit);
    schema = {};
    Archive::load(bytes, "test", 1, visit);
  };
  reload();
  EXPECT_EQ(schema.columns[0].unit, "kg");
  EXPECT_EQ(schema.columns[1].date_order, DateOrder::day_first);
  EXPECT_THAT(schema.na_values, ElementsAre("-9"));
  schema.task = Task::regression;
  EXPECT_THAT(error_of(reload), HasSubstr("damaged"));
}

}  // namespace
}  // namespace tabmlp
