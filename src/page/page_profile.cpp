#include "src/page/page_profile.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <unordered_map>

#include "src/page/page_names.hpp"

namespace latdb {
namespace {

constexpr std::size_t flame_bytes = 350'000;
constexpr std::size_t method_bytes = 100'000;
constexpr std::size_t flame_depth = 256;

// The stacks of one or two runs, merged by their methods' names from the root down.
class CallTree {
 public:
  explicit CallTree(std::size_t sides) : sides_(sides) { nodes_.push_back({intern("all"), 0}); }

  void add_run(Database& database, std::size_t side, const std::string& run, std::int64_t weight) {
    nodes_.front().weights[side] = weight;
    std::size_t at = 0;
    database.for_each("SELECT depth, method, weight FROM profile_frames WHERE run = ?1", {run},
                      [&](std::span<const Value> frame) {
                        const auto depth = static_cast<std::size_t>(frame[0].integer());
                        if (depth >= flame_depth) return void(is_pruned_ = true);
                        at = child_of(depth == 0 ? 0 : at, intern(frame[1].text()));
                        nodes_[at].weights[side] += frame[2].integer();
                      });
  }

  JsonText to_json() {
    keep_widest();
    JsonItems frames;
    for (std::vector<std::size_t> pending{0}; !pending.empty();) {
      Node& node = nodes_[pending.back()];
      pending.pop_back();
      JsonItems cells{Value(node.depth), Value(kept_name_ids_.at(node.name))};
      for (std::size_t side = 0; side < sides_; ++side)
        cells.emplace_back(Value(node.weights[side]));
      frames.emplace_back(cells);
      std::sort(node.kept_children.begin(), node.kept_children.end(),
                [&](auto a, auto b) { return *names_[nodes_[a].name] > *names_[nodes_[b].name]; });
      pending.insert(pending.end(), node.kept_children.begin(), node.kept_children.end());
    }
    const std::vector<std::string> shown = distinct_page_names(kept_names_);
    return JsonText::object({{"names", JsonItems(shown.begin(), shown.end())},
                             {"frames", frames},
                             {"is_pruned", Value(is_pruned_)}});
  }

 private:
  struct Node {
    std::size_t name;
    std::size_t parent;
    std::size_t depth = 0;
    std::array<std::int64_t, 2> weights{};
    std::vector<std::size_t> kept_children{};
  };

  std::size_t intern(const std::string& name) {
    const auto [entry, is_new] = name_ids_.try_emplace(name, names_.size());
    if (is_new) names_.push_back(&entry->first);
    return entry->second;
  }

  std::size_t child_of(std::size_t parent, std::size_t name) {
    const auto [entry, is_new] =
        children_.try_emplace(std::uint64_t{parent} << 32 | name, nodes_.size());
    if (is_new) nodes_.push_back({name, parent, nodes_[parent].depth + 1});
    return entry->second;
  }

  // The larger of its shares of the two runs.
  double width(const Node& node) const {
    const auto share = [&](std::size_t side) {
      return static_cast<double>(node.weights[side]) /
             std::max(1.0, static_cast<double>(nodes_.front().weights[side]));
    };
    return std::max(share(0), share(1));
  }

  // A caller is at least as wide as its callee and less deep, so it is always taken first.
  void keep_widest() {
    std::vector<std::size_t> order(nodes_.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) {
      return std::pair(-width(nodes_[a]), nodes_[a].depth) <
             std::pair(-width(nodes_[b]), nodes_[b].depth);
    });
    constexpr std::size_t frame_bytes = 36;
    std::size_t bytes = 0;
    for (const std::size_t index : order) {
      if (bytes > flame_bytes) return void(is_pruned_ = true);
      const Node& node = nodes_[index];
      if (kept_name_ids_.try_emplace(node.name, kept_names_.size()).second) {
        bytes += JsonText(page_name(kept_names_.emplace_back(*names_[node.name]))).text().size();
      }
      if (index > 0) nodes_[node.parent].kept_children.push_back(index);
      bytes += frame_bytes;
    }
  }

  std::size_t sides_;
  std::unordered_map<std::string, std::size_t> name_ids_;
  std::vector<const std::string*> names_;
  std::vector<Node> nodes_;
  std::unordered_map<std::uint64_t, std::size_t> children_;  // By parent and name.
  std::vector<std::string> kept_names_;
  std::map<std::size_t, std::size_t> kept_name_ids_;
  bool is_pruned_ = false;
};

Rows method_rows(Database& database, const Parameters& profiled_runs) {
  return database.query(
      profiled_runs.size() == 2
          ? "SELECT method, self_pct_base, self_pct_head, delta_pt, self_weight_base, "
            "self_weight_head FROM profile_diff WHERE base = ?1 AND head = ?2 "
            "ORDER BY abs(delta_pt) DESC, method"
          : "SELECT method, self_pct, total_pct, self_weight FROM profile_report WHERE run = ?1 "
            "ORDER BY rank",
      profiled_runs);
}

}  // namespace

JsonText page_profile(Database& database, const std::vector<std::string>& runs) {
  CallTree tree(runs.size());
  JsonItems summaries(runs.size());
  Parameters profiled_runs;
  for (std::size_t side = 0; side < runs.size(); ++side) {
    for (const Row& row :
         database.query("SELECT * FROM profile_summary WHERE run = ?1", {runs[side]})) {
      summaries[side] = JsonText::object({{"event", row["event"]},
                                          {"unit", row["unit"]},
                                          {"weight", row["weight"]},
                                          {"profiles", row["profiles"]}});
      profiled_runs.emplace_back(runs[side]);
      tree.add_run(database, side, runs[side], row["weight"].integer());
    }
  }
  if (profiled_runs.empty()) return {};

  const Rows rows = method_rows(database, profiled_runs);
  std::vector<std::string> names;
  for (const Row& row : rows) names.push_back(row["method"].text());
  names = distinct_page_names(names);
  JsonItems methods;
  std::size_t bytes = 0;
  for (const Row& row : rows) {
    JsonItems cells(row.values().begin(), row.values().end());
    cells.front() = Value(names[methods.size()]);
    bytes += methods.emplace_back(cells).text().size();
    if (bytes > method_bytes) break;
  }
  return JsonText::object({{"summaries", summaries},
                           {"methods", methods},
                           {"methods_total", Value(rows.size())},
                           {"flame", tree.to_json()}});
}

}  // namespace latdb
