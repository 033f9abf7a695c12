#include "export/history.h"

#include "base/files.h"
#include "export/npz.h"
#include "mlp/curve.h"
#include "table/writer.h"

namespace tabmlp {
namespace {

using FieldNames = std::array<std::string, kCurveFields.size()>;

void write_table(std::span<const Curve> curves, const FieldNames& names, TableWriter writer) {
  writer.add_column("setting", Declared::strings);
  writer.add_column("fold");
  for (const std::string& name : names) writer.add_column(name);
  writer.end_row();
  for (const Curve& curve : curves) {
    for (const CurvePoint& point : curve.points) {
      writer.text(curve.setting);
      writer.text(std::to_string(curve.fold));
      for (const auto field : kCurveFields) writer.number(point.*field);
      writer.end_row();
    }
  }
  writer.commit();
}

void write_npz(std::span<const Curve> curves, const FieldNames& names, const std::string& path) {
  // NumPy stores strings as UTF-32 of a fixed width, padded with zeros.
  constexpr std::size_t kNameLength = 16;
  std::u32string settings;
  std::vector<std::int32_t> folds;
  std::array<std::vector<double>, kCurveFields.size()> columns;
  for (const Curve& curve : curves) {
    std::u32string setting(curve.setting.begin(), curve.setting.end());
    setting.resize(kNameLength);
    for (const CurvePoint& point : curve.points) {
      settings += setting;
      folds.push_back(curve.fold);
      for (std::size_t i = 0; i < columns.size(); ++i) columns[i].push_back(point.*kCurveFields[i]);
    }
  }
  NpzWriter npz;
  npz.add("setting", fmt::format("<U{}", kNameLength), {folds.size()},
          std::as_bytes(std::span(settings)));
  npz.add("fold", "<i4", {folds.size()}, std::as_bytes(std::span(folds)));
  for (std::size_t i = 0; i < columns.size(); ++i)
    npz.add(names[i], "<f8", {folds.size()}, std::as_bytes(std::span(columns[i])));
  write_file(path, npz.bytes());
}

}  // namespace

void write_history(std::span<const Curve> curves, const std::string& metric,
                   const std::string& path, const Context& context) {
  const FieldNames names = {"epoch",           "step",
                            "training_loss",   "training_" + metric,
                            "validation_loss", "validation_" + metric};
  if (format_of(path) == Format::npz) return write_npz(curves, names, path);
  write_table(curves, names, TableWriter(path, context));
}

}  // namespace tabmlp
