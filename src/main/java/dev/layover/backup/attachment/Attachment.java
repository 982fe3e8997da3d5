package dev.layover.backup.attachment;

import dev.layover.spi.Document;
import dev.layover.spi.file.FileTable;
import org.jspecify.annotations.Nullable;

/**
 * A document, and what its row in the source says of it.
 *
 * @param modifiedAt the date as staging reads it
 */
record Attachment(Document document, @Nullable String modifiedAt, @Nullable String version) {
  Attachment(Document document) {
    this(document, FileTable.printTime(document.modifiedAt()), null);
  }
}
