#include "src/read/input/wrapped/envelopes.hpp"

#include <algorithm>

namespace latdb {

void EnvelopeList::add(std::shared_ptr<const Envelopes> envelopes) {
  if (!envelopes->offsets.empty()) all_.push_back(std::move(envelopes));
}

void EnvelopeList::drop_before(std::uint64_t offset) {
  while (all_.size() > 1 && all_[1]->offsets.front() <= offset) all_.pop_front();
}

void EnvelopeList::fill(const Envelopes* envelopes, std::size_t index,
                        std::span<std::string_view> fields) const {
  std::ranges::fill(fields, std::string_view());
  if (envelopes == nullptr || index >= envelopes->offsets.size()) return;
  for (std::size_t i = 0; i < width_; ++i) {
    const Envelopes::Place place = envelopes->places[index * width_ + i];
    fields[i] = {envelopes->texts.data() + place.start, place.size};
  }
}

void EnvelopeList::find_line(std::int64_t line, std::span<std::string_view> fields) const {
  const auto found = std::find_if(all_.rbegin(), all_.rend(),
                                  [&](const auto& each) { return each->first_line <= line; });
  if (found == all_.rend()) return fill(nullptr, 0, fields);
  fill(found->get(), static_cast<std::size_t>(line - (*found)->first_line), fields);
}

void EnvelopeList::find_offset(std::uint64_t offset, std::span<std::string_view> fields) const {
  const auto found = std::find_if(all_.rbegin(), all_.rend(), [&](const auto& each) {
    return each->offsets.front() <= offset;
  });
  if (found == all_.rend()) return fill(nullptr, 0, fields);
  const std::vector<std::uint64_t>& offsets = (*found)->offsets;
  fill(found->get(),
       static_cast<std::size_t>(std::ranges::upper_bound(offsets, offset) - offsets.begin() - 1),
       fields);
}

}  // namespace latdb
