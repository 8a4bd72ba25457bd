#pragma once

// Changes to latdb's views that are no upgrade.

#include "src/store/file/database.hpp"

namespace latdb {

// Drops a view, trigger or index, and unless `sql` is empty makes it again. The triggers on a view,
// which may be the user's, are then put back.
void replace_object(Database& database, const std::string& type, const std::string& name,
                    const std::string& sql);

// Gives a new database all the views, in a third of the time that creating each would take.
void add_views_at_once(Database& database);

bool has_packed_samples(Database& database);

// The views of samples read packed blocks only while there are some, since that needs the
// extension.
bool views_read_packed(Database& database);
void set_views_to_read_packed(Database& database, bool reads_packed);
// Whatever adds or removes packed blocks calls this before it commits.
void fit_views_to_packing(Database& database);

// Gives this connection an empty table of its own, which hides the table or view `name`. A stored
// view sees only what is stored, so the `views_above` it are hidden too, by copies.
void hide_with_table(Database& database, std::string_view name, std::string_view columns,
                     std::initializer_list<std::string_view> views_above);

}  // namespace latdb
