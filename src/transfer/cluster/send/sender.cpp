#include "src/transfer/cluster/send/sender.hpp"

namespace latdb::cluster {
namespace {

// Two are in memory. Each becomes a part on every shard, which the server must then merge.
constexpr std::size_t request_bytes = std::size_t{64} << 20;

}  // namespace

void Sender::add_rows(const SampleBlock::Origin& origin, const Columns& samples,
                      const SampleBlock::Additions& more) {
  block_.add(origin, samples, more);
  filling_.samples += samples.total();
  if (!block_.is_full()) return;
  // Growing by steps would hold the old and the new bytes together.
  filling_.rows.bytes.reserve(request_bytes + 3 * Columns::block_text_bytes);
  block_.move_to(filling_.rows);
  if (filling_.rows.bytes.size() >= request_bytes) send();
}

void Sender::add_piece(const std::string& run, PieceKind kind, std::uint64_t id, std::uint64_t push,
                       std::string_view bytes) {
  // Rows keep their room once they have had it, so pieces take little beside it.
  if (filling_.pieces.bytes.size() + bytes.size() >= request_bytes / 4) send();
  filling_.pieces(run, kind, id, push, bytes);
}

void Sender::send() {
  block_.move_to(filling_.rows);
  wait();
  std::swap(filling_, leaving_);
  ++requests_;
  request_ = std::async(std::launch::async, [this, columns = block_.column_list()] {
    // Pieces go first, so that every push which has left rows is known from that smaller table.
    const Server& server = cluster_.server();
    server.insert(cluster_.table("piece") + " (run, kind, id, push, bytes)", leaving_.pieces.bytes,
                  Server::Copies::harmless);
    server.insert(cluster_.table("sample") + ' ' + columns, leaving_.rows.bytes,
                  Server::Copies::harmful, "Native");
  });
}

void Sender::wait() {
  if (!request_.valid()) return;
  request_.get();
  on_progress_(std::exchange(leaving_.samples, 0));
  leaving_.rows.bytes.clear();
  std::string().swap(leaving_.pieces.bytes);
}

void Sender::finish(std::span<const PushedSource> sources) {
  send();
  wait();
  requests_ = 0;
  std::vector<const PushedSource*> sent;
  for (const PushedSource& source : sources) sent.push_back(&source);
  const std::vector<bool> is_whole = are_whole(cluster_, sent);
  for (std::size_t i = 0; i < sent.size(); ++i) {
    if (is_whole[i]) continue;
    throw Loss(
        "{} does not hold just what was sent of {} in run {}, which stays as it was; try again",
        cluster_.url(), in_quotes(sent[i]->commit.value), in_quotes(sent[i]->commit.run));
  }
}

Upload::Upload(Sender& sender, PushedSource before, const std::vector<PushedField>& fields)
    : sender_(sender),
      source_(std::move(before)),
      last_id_(source_.commit.id),
      flattener_(fields, sender.has_codes()) {
  Commit& commit = source_.commit;
  if (commit.pushes.empty()) manifest().source = commit.id;
  commit.pushes.push_back(commit.id);
  sender_.add_piece(commit.run, PieceKind::beginning, commit.id, commit.id, {});
}

void Upload::add_samples(std::size_t index, const Columns& samples) {
  PushedPart& part = manifest().parts[index];
  const Commit& commit = source_.commit;
  const SampleBlock::Origin origin{
      commit.run, manifest().source, commit.id,  static_cast<std::uint32_t>(index),
      part.name,  part.seq_len,      part.labels};
  const bool is_opening = index == 0 && part.rows == 0;
  SampleBlock::Additions more{part.samples, part.samples - part.timed};
  more.codes.reserve(samples.size());
  for (std::size_t row = 0; row < samples.size(); ++row) {
    const auto flat = flattener_.flatten(samples.extra[row], is_opening, more.codes.emplace_back());
    if (!flat)
      throw Error("the extra of the sample with id {} is not a JSON object", samples.ids[row]);
    more.flat.push(*flat);
    const std::int64_t copies = samples.count(row);
    part.samples += copies;
    if (samples[SampleColumn::wall_us].has(row)) part.timed += copies;
    if (samples[SampleColumn::ts].has(row)) part.dated += copies;
  }
  sender_.add_rows(origin, samples, more);
  part.rows += std::ssize(samples.ids);
  if (!samples.counts.empty()) part.packed = part.samples;
  manifest().text_bytes += samples.extra.bytes();
  manifest().times.add(samples[SampleColumn::ts]);
}

PieceRef Upload::add_piece(PieceKind kind, std::string_view bytes) {
  sender_.add_piece(source_.commit.run, kind, ++last_id_, source_.commit.id, bytes);
  return {last_id_, hash_of_piece(bytes), bytes.size()};
}

void Upload::add_to_piece(std::size_t part, const Columns& samples) {
  builder_.add(samples, 0, samples.size());
  if (builder_.is_full()) end_piece(part);
}

void Upload::end_piece(std::size_t index) {
  if (builder_.n_samples == 0) return;
  PushedPart& part = manifest().parts[index];
  part.pieces.push_back(
      add_piece(PieceKind::distribution, RowEncoder()(builder_.take(part.is_unordered)).bytes));
}

PushedSource Upload::finish() && {
  const std::string fields = encode_fields(flattener_.fields());
  if (!fields.empty() && hash_of_piece(fields) != manifest().fields.hash)
    manifest().fields = add_piece(PieceKind::fields, fields);
  const Commit& commit = source_.commit;
  sender_.add_piece(commit.run, PieceKind::manifest, commit.id, commit.id,
                    RowEncoder()(manifest()).bytes);
  return std::move(source_);
}

}  // namespace latdb::cluster
