#include "export/npz.h"

#include <zlib.h>

#include <initializer_list>

#include "base/buffer.h"
#include "base/fail.h"

namespace tabmlp {
namespace {

// An integer of a zip or .npy header, and its width in bytes.
struct Field {
  std::size_t value;
  int bytes;
};

std::string little_endian(std::initializer_list<Field> fields) {
  std::string bytes;
  for (const auto& [value, size] : fields) {
    if (value >> (8 * size) != 0) fail("too much data for a .npz file, whose limit is 4 GB");
    for (int byte = 0; byte < size; ++byte) bytes += static_cast<char>(value >> (8 * byte));
  }
  return bytes;
}

}  // namespace

void NpzWriter::add(const std::string& name, std::string_view type,
                    const std::vector<std::size_t>& shape, std::span<const std::byte> values) {
  std::string sizes;
  for (const std::size_t size : shape) sizes += fmt::format("{},", size);
  std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({})}}", type, sizes);
  // A .npy file starts with 10 bytes of magic string, version and header length. The header is
  // padded with spaces and a newline, so that the data starts at a multiple of 64 bytes.
  constexpr std::size_t kPreamble = 10;
  header.resize(round_up<std::size_t>(kPreamble + header.size() + 1, 64) - kPreamble - 1, ' ');
  std::string array = "\x93NUMPY" + little_endian({{1, 2}, {header.size() + 1, 2}}) + header + '\n';
  array.append(reinterpret_cast<const char*>(values.data()), values.size());

  const std::string file = name + ".npy";
  const std::size_t crc = crc32_z(0, reinterpret_cast<const Bytef*>(array.data()), array.size());
  // The local header and the central directory share these fields: version needed, flags,
  // compression method, time, date (1 January 1980), CRC, compressed and full size, and the lengths
  // of the name and of the extra field.
  const std::string common =
      little_endian({{20, 2}, {0, 2}, {0, 2}, {0, 2}, {33, 2}, {crc, 4}}) +
      little_endian({{array.size(), 4}, {array.size(), 4}, {file.size(), 2}, {0, 2}});
  // The directory puts "version made by" before them. After them come the comment's length, the
  // disk number, the internal and external attributes, and the offset of the entry.
  directory_ += "PK\1\2" + little_endian({{20, 2}}) + common +
                little_endian({{0, 2}, {0, 2}, {0, 2}, {0, 4}, {entries_.size(), 4}}) + file;
  entries_ += "PK\3\4" + common + file + array;
  ++count_;
}

std::string NpzWriter::bytes() const {
  // The end record holds two disk numbers, the count of entries on this disk and in all, the
  // directory's size and offset, and the comment's length.
  return entries_ + directory_ + "PK\5\6" +
         little_endian({{0, 4},
                        {count_, 2},
                        {count_, 2},
                        {directory_.size(), 4},
                        {entries_.size(), 4},
                        {0, 2}});
}

}  // namespace tabmlp
