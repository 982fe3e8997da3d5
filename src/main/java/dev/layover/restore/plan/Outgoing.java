package dev.layover.restore.plan;

import dev.layover.staging.Entry;
import org.jspecify.annotations.Nullable;

/** A row on its way through the write path. */
public interface Outgoing {
  long rowId();

  Entry.Heading heading();

  /** A number shared by the rows that must be written together; 0 for none. */
  default int knot() {
    return 0;
  }

  /** The journal entry that writing it takes back. */
  default @Nullable Long undoes() {
    return null;
  }
}
