#include "src/store/profiles.hpp"

#include <charconv>
#include <unordered_map>

#include "ext/base/error.hpp"

namespace latdb {
namespace {

// A row of latdb_frame_weight.
struct FrameWeight {
  bool is_used = false;
  std::optional<std::int64_t> self;
  std::int64_t total = 0;
};

std::vector<FrameWeight> weigh_frames(const Profile& profile) {
  std::unordered_map<std::string_view, std::size_t> methods;
  std::vector<std::size_t> method_of;
  for (const Profile::Frame& frame : profile.frames()) {
    method_of.push_back(methods.try_emplace(frame.name, methods.size()).first->second);
  }
  std::vector<FrameWeight> weights(profile.frames().size());
  std::vector<std::size_t> last_stack_of(methods.size(), profile.stack_count());
  for (std::size_t i = 0; i < profile.stack_count(); ++i) {
    const std::span<const Profile::FrameId> stack = profile.stack(i);
    for (const Profile::FrameId frame : stack) {
      weights[frame].is_used = true;
      std::size_t& last_stack = last_stack_of[method_of[frame]];
      if (last_stack != i) weights[frame].total += profile.weight(i);
      last_stack = i;
    }
    if (stack.empty()) continue;
    std::optional<std::int64_t>& self = weights[stack.back()].self;
    self = self.value_or(0) + profile.weight(i);
  }
  return weights;
}

std::int64_t find_or_add_frame(Database& database, const Profile::Frame& frame) {
  const Parameters key{frame.name, frame.file};
  const Value id = database.value("SELECT id FROM latdb_frame WHERE name = ?1 AND file = ?2", key);
  return id.is_null()
             ? database.insert("INSERT INTO latdb_frame VALUES (NULL, ?1, ?2, json_quote(?1))", key)
             : id.integer();
}

void check_profile_fits_run(Database& database, SourceId source, const Profile& profile) {
  for (const Row& held :
       database.query("SELECT run, event, unit, run_weight FROM latdb_run_profile WHERE run = ("
                      "SELECT run.name FROM latdb_source JOIN latdb_run AS run ON run.id = run_id "
                      "WHERE latdb_source.id = ?1) LIMIT 1",
                      {source})) {
    if (held["event"].text() != profile.event || held["unit"].text() != profile.unit) {
      throw Error(
          "{}: this profile is of {} ({}), and run {} has one of {} ({}). They cannot be added "
          "together: use another run, or choose the same --event",
          profile.origin(), profile.event, profile.unit, in_quotes(held["run"].text()),
          held["event"].text(), held["unit"].text());
    }
    if (profile.total_weight() > Profile::most_weight - held["run_weight"].integer()) {
      throw Error("{}: the weights of run {} would add up to more than the limit of 9e18",
                  profile.origin(), in_quotes(held["run"].text()));
    }
  }
}

enum class FrameFiles : std::uint8_t { keep, drop };

void add_stored_stacks(Database& database, const Row& stored, FrameFiles files, Profile& profile) {
  profile.event = stored["event"].text();
  profile.unit = stored["unit"].text();
  std::unordered_map<std::int64_t, Profile::FrameId> frame_of;
  database.for_each(
      "SELECT id, name, file FROM latdb_frame_weight CROSS JOIN latdb_frame ON id = frame_id "
      "WHERE source_id = ?1",
      {stored["source_id"]}, [&](std::span<const Value> row) {
        frame_of[row[0].integer()] = files == FrameFiles::keep
                                         ? profile.frame(row[1].text(), row[2].text())
                                         : profile.frame(row[1].text());
      });
  std::vector<Profile::FrameId> frames;
  const auto add_stack = [&](std::span<const Value> row) {
    const std::string& ids = row[1].text();
    const char* const end = ids.data() + ids.size();
    bool is_sound = ids.starts_with('[') && ids.ends_with(']') && row[0].integer() >= 0;
    frames.clear();
    for (const char* at = ids.data(); is_sound && end - at > 2;) {
      std::int64_t id = 0;
      at = std::from_chars(at + 1, end, id).ptr;
      const auto found = frame_of.find(id);
      is_sound = found != frame_of.end();
      if (is_sound) frames.push_back(found->second);
    }
    if (!is_sound) throw Error("{}: a stored stack is damaged", profile.origin());
    profile.add(frames, row[0].integer());
  };
  database.for_each("SELECT weight, frame_ids FROM latdb_stack WHERE source_id = ?1 ORDER BY id",
                    {stored["source_id"]}, add_stack);
}

// Calls `use` with what the stacks of `source` add up to: its id and weight, and then each row that
// latdb_frame_weight should have.
void for_each_profile_sum(Database& database, SourceId source,
                          const std::function<void(const Parameters&)>& use) {
  const std::optional<Profile> profile = read_profile(database, source);
  if (!profile) return;
  use({source, profile->total_weight()});
  const std::vector<FrameWeight> weights = weigh_frames(*profile);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    use({source, find_or_add_frame(database, profile->frames()[i]), weights[i].self,
         weights[i].total});
  }
}

}  // namespace

void write_profile(Database& database, SourceId source, const Profile& profile) {
  check_profile_fits_run(database, source, profile);
  const TriggersOff triggers_off(database);
  const Profile::Summary& summary = profile.summary;
  database.execute(
      "INSERT INTO latdb_profile VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
      {source, profile.event, profile.unit, profile.total_weight(), summary.total_ms,
       summary.cpu_ms, summary.allocated_objects, summary.gc_count_minor, summary.gc_count_major});

  const std::vector<FrameWeight> weights = weigh_frames(profile);
  std::vector<std::string> stored_ids(weights.size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (!weights[i].is_used) continue;
    const std::int64_t id = find_or_add_frame(database, profile.frames()[i]);
    stored_ids[i] = std::to_string(id);
    database.execute("INSERT INTO latdb_frame_weight VALUES (?1, ?2, ?3, ?4)",
                     {source, id, weights[i].self, weights[i].total});
  }

  std::string ids;
  for (std::size_t i = 0; i < profile.stack_count(); ++i) {
    ids = "[";
    for (const Profile::FrameId frame : profile.stack(i)) {
      if (ids.size() > 1) ids += ',';
      ids += stored_ids[frame];
    }
    database.execute("INSERT INTO latdb_stack VALUES (NULL, ?1, ?2, ?3)",
                     {source, profile.weight(i), ids += ']'});
  }
}

std::optional<Profile> read_profile(Database& database, SourceId source) {
  const Rows found = database.query(
      "SELECT name, latdb_profile.* FROM latdb_profile JOIN latdb_source ON id = source_id "
      "WHERE source_id = ?1",
      {source});
  if (found.empty()) return std::nullopt;
  const Row& stored = found.rows.front();
  Profile profile(stored["name"].text());
  profile.summary = {stored["total_ms"].number(), stored["cpu_ms"].number(),
                     stored["allocated_objects"].number(), stored["gc_count_minor"].number(),
                     stored["gc_count_major"].number()};
  add_stored_stacks(database, stored, FrameFiles::keep, profile);
  return profile;
}

bool profile_sums_are_right(Database& database, SourceId source) {
  bool are_right = true;
  for_each_profile_sum(database, source, [&](const Parameters& sum) {
    const Value found =
        sum.size() == 2
            ? database.value("SELECT 1 FROM latdb_profile WHERE source_id = ?1 AND weight = ?2",
                             sum)
            : database.value(
                  "SELECT 1 FROM latdb_frame_weight WHERE source_id = ?1 AND frame_id = ?2 "
                  "AND self_weight IS ?3 AND total_weight = ?4",
                  sum);
    are_right = are_right && !found.is_null();
  });
  return are_right;
}

void rewrite_profile_sums(Database& database, SourceId source) {
  for_each_profile_sum(database, source, [&](const Parameters& sum) {
    database.execute(sum.size() == 2
                         ? "UPDATE latdb_profile SET weight = ?2 WHERE source_id = ?1"
                         : "UPDATE latdb_frame_weight SET self_weight = ?3, total_weight = ?4 "
                           "WHERE source_id = ?1 AND frame_id = ?2",
                     sum);
  });
}

Profile read_run_profile(Database& database, const std::string& run) {
  require_profile(database, run);
  Profile profile("run " + in_quotes(run));
  for (const Row& stored : database.query(
           "SELECT source_id, event, unit FROM latdb_run_profile WHERE run = ?1 ORDER BY source_id",
           {run})) {
    add_stored_stacks(database, stored, FrameFiles::drop, profile);
  }
  return profile;
}

bool has_profile(Database& database, const std::string& run) {
  return !database.value("SELECT 1 FROM latdb_run_profile WHERE run = ?1 LIMIT 1", {run}).is_null();
}

void require_profile(Database& database, const std::string& run) {
  if (has_profile(database, run)) return;
  const std::vector<std::string> others = latest_profiled_runs(database, -1);
  throw Error("{} has no profile{}", in_quotes(run),
              others.empty() ? "" : "; the runs with one are " + listed(others));
}

std::vector<std::string> latest_profiled_runs(Database& database, int most) {
  return database.texts(
      "SELECT name FROM latdb_run AS run "
      "WHERE EXISTS (SELECT 1 FROM latdb_run_profile WHERE run = run.name) "
      "ORDER BY created_at DESC, id DESC LIMIT ?1",
      {most});
}

}  // namespace latdb
