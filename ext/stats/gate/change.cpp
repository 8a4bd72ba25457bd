#include "ext/stats/gate/change.hpp"

namespace latdb::stats {

Change Change::decode(std::string_view blob) {
  BlobReader reader(blob, BlobKind::change);
  Change change;
  change.verdict = static_cast<Verdict>(reader.varint(verdict_names.size() - 1));
  change.method = static_cast<Method>(reader.varint(static_cast<int>(Method::pair_differences)));
  change.proven = static_cast<Proven>(reader.varint(static_cast<int>(Proven::better)));
  change.is_over_budget = reader.varint(1) == 1;
  for (Side* const side : {&change.base, &change.head}) {
    *side = {reader.varint(max_count), reader.varint(max_count), reader.real()};
  }
  for (double* const real : {&change.delta_pct, &change.low_pct, &change.high_pct}) {
    *real = reader.real();
  }
  change.note = reader.bytes();
  if (reader.remaining() > 0) change.rounds = reader.varint(max_count);
  reader.require_end();
  return change;
}

std::string Change::encode() const {
  BlobWriter writer(BlobKind::change);
  writer.varint(static_cast<std::uint64_t>(verdict));
  writer.varint(static_cast<std::uint64_t>(method));
  writer.varint(static_cast<std::uint64_t>(proven));
  writer.varint(is_over_budget ? 1 : 0);
  for (const Side& side : {base, head}) {
    writer.varint(side.n);
    writer.varint(side.executions);
    writer.real(side.value);
  }
  for (const double real : {delta_pct, low_pct, high_pct}) writer.real(real);
  writer.bytes(note);
  if (rounds > 0) writer.varint(rounds);
  return std::move(writer).finish();
}

}  // namespace latdb::stats
