#include "tools/profile/notes.h"

#include <span>

#include "support/record_log.h"

namespace r600cl::tool {
namespace {

using SourceNumbers = std::map<std::string, u32>;

template <class T>
std::vector<T> items_in(const std::string& bytes) {
  std::vector<T> items(bytes.size() / sizeof(T));
  std::copy_n(bytes.data(), items.size() * sizeof(T), reinterpret_cast<char*>(items.data()));
  return items;
}

Notes::Code code_in(std::span<const std::string> texts, const SourceNumbers& source_numbers) {
  Notes::Code code{items_in<u32>(texts[0]), items_in<compiler::SourceLine>(texts[1])};
  const std::span files = texts.subspan(2);
  for (compiler::SourceLine& line : code.lines) {
    if (line.file >= files.size()) line = {};
    if (line) line.file = source_numbers.at(files[line.file]);
  }
  return code;
}

Notes::Launch launch_in(std::span<const std::string> texts) {
  return {.kernel = texts[0],
          .kind = {{"global_size", texts[1]},
                   {"local_size", texts[2]},
                   {"variant", texts[3]},
                   {"why_no_faster", texts[4]}},
          .code = texts[5]};
}

}  // namespace

Notes read_notes(std::istream& log) {
  Notes notes;
  SourceNumbers source_numbers;
  while (const std::optional<Record> record = read_record(log)) {
    const std::string& kind = record->at(0);
    const std::string& id = record->at(1);
    const std::span texts = std::span(*record).subspan(2);
    if (kind == "source" && source_numbers.try_emplace(id, notes.sources.size()).second) {
      notes.sources.push_back({texts[0], texts[1]});
    } else if (kind == "code") {
      notes.codes[id] = code_in(texts, source_numbers);
    } else if (kind == "launch") {
      notes.launches[id] = launch_in(texts);
    }
  }
  return notes;
}

}  // namespace r600cl::tool
