#include "src/read/routes/router.hpp"

#include <algorithm>
#include <numeric>

#include "ext/base/limits.hpp"
#include "ext/columns/extra.hpp"

namespace latdb {
namespace {

// About 65,000 usual samples wait, or fewer large ones.
constexpr std::size_t least_weight = 512;
constexpr std::size_t most_waiting_weight = 32 * limits::mebibyte;
// Once the entries take half of this, a scanner's 404s get no more.
constexpr std::size_t most_entry_bytes = 64 * limits::mebibyte;

std::vector<std::string> learned_among(const Routes& routes) {
  std::vector<std::string> names;
  for (const auto& [name, route] : routes.table()) {
    if (route.kind == Routes::Kind::learned) names.push_back(name);
  }
  return names;
}

}  // namespace

Router::Router(Sink& sink, Routes& routes)
    : sink_(sink), routes_(routes), learned_before_(learned_among(routes)) {}

bool Router::is_full() const {
  return routes_.run_names.size() >= limits::routes_per_run || entry_bytes_ >= most_entry_bytes;
}

std::string Router::route_of(std::string_view name, NameKind kind) const {
  return kind == NameKind::message ? std::string(name) : routes_.route_of(name);
}

std::string_view Router::plain_name(const std::string& route, NameKind kind) const {
  if (!has_settled_) return {};
  if (kind == NameKind::not_found && !routes_.is_served(route))
    return is_full() || entry_bytes_ >= most_entry_bytes / 2 ? not_found_name : "";
  if (routes_.run_names.contains(route)) return route;
  return is_full() ? other_name : "";
}

void Router::aim(Entry& entry, std::string_view name) {
  entry.target.reset();
  entry.is_other = name == other_name;
  if (!name.empty()) entry.target = sink_.series({name, entry.seq_len, entry.labels});
  if (entry.target && entry.is_unordered) sink_.declare_unordered(*entry.target);
}

SeriesId Router::series(const SeriesKey& key) {
  if (key.kind == NameKind::plain) return sink_.series(key);
  std::string route = route_of(key.name, key.kind);
  const std::string name(plain_name(route, key.kind));
  // The names that share one series must not each take an entry.
  const bool is_pooled = !name.empty() && name != route;
  if (is_pooled) route = name;
  const NameKind kind = is_pooled ? NameKind::plain : key.kind;
  (key_name_ = route) += static_cast<char>(kind);
  const SeriesId index = index_.find_or_add({key_name_, key.seq_len, key.labels});
  if (index == entries_.size()) {
    entry_bytes_ += sizeof(Entry) + 2 * (route.size() + key.labels.size());
    aim(entries_.emplace_back(Entry{std::move(route), key.seq_len, std::string(key.labels), kind}),
        name);
  }
  return own + index;
}

bool Router::note_waiting(SeriesId series, std::size_t extra_bytes, bool is_added) {
  ++entries_[series - own].waiting;
  waiting_series_.push_back(series);
  are_added_.push_back(is_added);
  weight_ += weights_.emplace_back(static_cast<std::uint32_t>(std::max(extra_bytes, least_weight)));
  return weight_ >= most_waiting_weight;
}

void Router::add(SeriesId series, const Sample& sample) {
  Entry* const entry = entry_of(series);
  if (entry == nullptr) return sink_.add(series, sample);
  entry->untold += sample.is_added ? 0 : sample.count;
  if (entry->target) return sink_.add(*entry->target, sample);
  append_sample(waiting_, sample);
  if (note_waiting(series, sample.extra.size(), sample.is_added)) settle(/*is_last=*/false);
}

void Router::add_rows(std::span<const SeriesId> series, const Columns& batch, RowList rows) {
  if (entries_.empty()) return sink_.add_rows(series, batch, rows);
  std::vector<std::uint32_t> passing;
  std::vector<std::uint32_t> waiting;
  const auto hand_on = [&] {
    if (!passing.empty()) sink_.add_rows(targets_, batch, passing);
    if (!waiting.empty()) waiting_.append(batch, waiting);
    targets_.clear();
    passing.clear();
    waiting.clear();
  };
  std::vector<std::uint32_t> sizes;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Entry* const entry = entry_of(series[i]);
    if (entry != nullptr) entry->untold += batch.count(rows[i]);
    if (entry == nullptr || entry->target) {
      targets_.push_back(entry == nullptr ? series[i] : entry->target.value_or(0));
      passing.push_back(rows[i]);
      continue;
    }
    if (sizes.empty()) sizes = extra_sizes(batch, rows);
    waiting.push_back(rows[i]);
    if (!note_waiting(series[i], sizes[i], /*is_added=*/false)) continue;
    hand_on();
    settle(/*is_last=*/false);
  }
  hand_on();
}

// A harness's jobs are no requests.
void Router::declare_jobs(SeriesId series, std::int64_t jobs) {
  if (series < own) sink_.declare_jobs(series, jobs);
}

void Router::declare_unordered(SeriesId series) {
  Entry* const entry = entry_of(series);
  if (entry == nullptr) return sink_.declare_unordered(series);
  entry->is_unordered = true;
  if (entry->target) sink_.declare_unordered(*entry->target);
}

void Router::tell_routes() {
  const std::size_t known = routes_.table().size();
  for (Entry& entry : entries_) {
    const std::int64_t requests = std::exchange(entry.untold, 0);
    if (entry.is_other) {
      others_ += requests;
    } else if (requests > 0 && entry.kind == NameKind::route) {
      routes_.add(routes_.route_of(entry.name), {Routes::Kind::seen, requests});
    }
  }
  if (routes_.table().size() > known) routes_.learn();
}

// The busiest go first. A rare name may yet turn out to be one of many, so it waits while it can.
void Router::admit_names(bool is_last) {
  std::map<std::string, std::int64_t> waiting;  // By route.
  std::int64_t not_found = 0;
  for (const Entry& entry : entries_) {
    if (entry.waiting == 0) continue;
    const std::string route = route_of(entry.name, entry.kind);
    const bool is_lost = entry.kind == NameKind::not_found && !routes_.is_served(route);
    (is_lost ? not_found : waiting[route]) += entry.waiting;
  }
  std::vector<std::pair<std::int64_t, std::string>> busiest;
  std::int64_t rare = not_found;
  for (auto& [route, samples] : waiting) {
    busiest.emplace_back(-samples, route);
    rare += samples <= few_requests ? samples : 0;
  }
  std::ranges::sort(busiest);
  const bool admits_all = is_last || rare * 2 > std::ssize(waiting_series_);
  for (const auto& [negated, route] : busiest) {
    if (!is_full() && (admits_all || -negated > few_requests)) routes_.run_names.insert(route);
  }
  has_settled_ = true;
  for (Entry& entry : entries_) {
    if (entry.kind == NameKind::plain) continue;
    const std::string route = route_of(entry.name, entry.kind);
    const std::string_view name = plain_name(route, entry.kind);
    const bool is_lost = name.empty() && admits_all && entry.waiting > 0;
    aim(entry, is_lost ? not_found_name : name);
  }
}

void Router::release() {
  waiting_.pad();
  std::vector<std::uint32_t> rows;
  std::vector<SeriesId> targets;
  const auto hand_on = [&] {
    if (!rows.empty()) sink_.add_rows(targets, waiting_, rows);
    rows.clear();
    targets.clear();
  };
  std::vector<std::uint32_t> left;
  for (std::uint32_t row = 0; row < waiting_series_.size(); ++row) {
    Entry& entry = entries_[waiting_series_[row] - own];
    if (!entry.target) {
      waiting_series_[left.size()] = waiting_series_[row];
      are_added_[left.size()] = are_added_[row];
      weights_[left.size()] = weights_[row];
      left.push_back(row);
      continue;
    }
    entry.waiting = 0;
    others_ += entry.is_other ? waiting_.count(row) : 0;
    if (are_added_[row]) {  // A batch cannot say that.
      hand_on();
      Sample sample = sample_in_row(waiting_, row);
      sample.is_added = true;
      sink_.add(*entry.target, sample);
    } else {
      rows.push_back(row);
      targets.push_back(*entry.target);
    }
  }
  hand_on();
  waiting_ = waiting_.at_rows(left);
  waiting_series_.resize(left.size());
  are_added_.resize(left.size());
  weights_.resize(left.size());
  weight_ = std::accumulate(weights_.begin(), weights_.end(), std::size_t{0});
}

void Router::settle(bool is_last) {
  tell_routes();
  admit_names(is_last);
  release();
  // Large samples that go on waiting would leave no room to learn from.
  if (weight_ * 4 > most_waiting_weight * 3) settle(/*is_last=*/true);
}

std::vector<std::string> Router::finish() {
  if (entries_.empty()) return {};
  settle(/*is_last=*/true);
  std::vector<std::string> notes;
  std::vector<std::string> new_routes;
  std::ranges::set_difference(learned_among(routes_), learned_before_,
                              std::back_inserter(new_routes));
  if (!new_routes.empty())
    notes.push_back(fmt::format(
        "many names were taken for one route in {}; --route keeps one apart", listed(new_routes)));
  if (others_ > 0) {
    notes.push_back(
        fmt::format("past {} names, {} went to {}; --route or --name-field gives fewer names",
                    with_commas(limits::routes_per_run), counted(others_, "sample"), other_name));
  }
  return notes;
}

}  // namespace latdb
