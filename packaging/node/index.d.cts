export interface Database {
  loadExtension(path: string): unknown;
}

/** The path of the extension. */
export function getLoadablePath(): string;

/** Adds latdb's functions to a database of better-sqlite3, node:sqlite or sqlite3. */
export function load(db: Database): void;
