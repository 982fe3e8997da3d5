package dev.layover.connector.file.legacy;

import static java.util.Objects.requireNonNull;

import com.healthmarketscience.jackcess.Database;
import com.healthmarketscience.jackcess.DatabaseBuilder;
import com.healthmarketscience.jackcess.DateTimeType;
import com.healthmarketscience.jackcess.Relationship;
import com.healthmarketscience.jackcess.TableMetaData;
import com.healthmarketscience.jackcess.impl.DatabaseImpl;
import com.healthmarketscience.jackcess.impl.UnsupportedCodecException;
import dev.layover.connector.file.format.FileFormat;
import dev.layover.connector.file.format.FileFormatException;
import dev.layover.spi.Extract;
import dev.layover.spi.FileOptions;
import dev.layover.spi.TextOrigin;
import dev.layover.spi.schema.Table;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads Access databases with Jackcess. It opens them read-only, and never follows a link to
 * another file.
 */
public final class AccessFormat implements FileFormat {
  private static final String HAS_PASSWORD =
      "has a password, or is encrypted.\nOpen it exclusively in Access, remove the password from a copy, and name that copy.";

  /** Work on an open database. */
  private interface Reading<T> {
    T on(Database database) throws IOException;
  }

  /** Carries what the receiver of rows throws past the handling of a damaged file. */
  private static final class ReceiverFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    ReceiverFailure(RuntimeException cause) {
      super(cause);
    }
  }

  @Override
  public List<String> parts(Path file) throws IOException {
    return read(file, database -> List.copyOf(AccessTable.all(database).keySet()));
  }

  @Override
  public Map<String, Keys> keys(Path file) throws IOException {
    return read(
        file,
        database -> {
          Map<String, AccessTable> tables = AccessTable.all(database);
          Map<String, List<Table.ForeignKey>> references = new HashMap<>();
          for (Relationship link : database.getRelationships()) {
            AccessTable parent = tables.get(link.getFromTable().getName());
            List<String> referred =
                link.getFromColumns().stream().map(column -> column.getName()).toList();
            // A line that someone only drew between two tables need not lead to a key.
            if (parent != null && parent.isUnique(referred)) {
              references
                  .computeIfAbsent(link.getToTable().getName(), name -> new ArrayList<>())
                  .add(
                      new Table.ForeignKey(
                          link.getToColumns().stream().map(column -> column.getName()).toList(),
                          link.getFromTable().getName(),
                          referred));
            }
          }
          Map<String, Keys> keys = new HashMap<>();
          tables.forEach(
              (name, table) ->
                  keys.put(
                      name,
                      new Keys(
                          table.key(),
                          Stream.concat(
                                  table.owner().stream(),
                                  references.getOrDefault(name, List.of()).stream())
                              .distinct()
                              .toList())));
          return keys;
        });
  }

  @Override
  public List<String> unread(Path file) throws IOException {
    return read(
        file,
        database ->
            database
                .newTableMetaDataStream()
                .filter(TableMetaData::isLinked)
                .map(table -> table.getName() + " (linked to another database)")
                .toList());
  }

  @Override
  public Contents open(Path file, String part, FileOptions options) throws IOException {
    return read(
        file,
        database -> {
          AccessTable table = tableOf(database, part);
          return new Contents(
              table.columns(),
              table.estimatedRows(),
              new Extract.Findings(Map.of(), List.of(), TextOrigin.FILE),
              receiver ->
                  read(
                      file,
                      again ->
                          tableOf(again, part)
                              .read(
                                  row -> {
                                    try {
                                      return receiver.test(row);
                                    } catch (RuntimeException e) {
                                      throw new ReceiverFailure(e);
                                    }
                                  })));
        });
  }

  private static AccessTable tableOf(Database database, String part) throws IOException {
    return Optional.ofNullable(AccessTable.all(database).get(part))
        .orElseThrow(
            () ->
                new FileFormatException(
                    "has no table of its own"
                        + (part.isEmpty() ? "" : " named " + part)
                        + ".\nIf its tables are linked, name the file that they are in."));
  }

  private static <T> T read(Path file, Reading<T> work) throws IOException {
    try (Database database = connect(file)) {
      if (database.getDatabasePassword() != null) {
        throw new FileFormatException(HAS_PASSWORD);
      }
      database.setDateTimeType(DateTimeType.LOCAL_DATE_TIME);
      database.setLinkResolver(
          (linking, name) -> {
            throw new IOException("A link is not followed");
          });
      return work.on(database);
    } catch (ReceiverFailure e) {
      throw (RuntimeException) requireNonNull(e.getCause());
    } catch (UnsupportedCodecException e) {
      throw new FileFormatException(HAS_PASSWORD, e);
    } catch (FileFormatException | FileSystemException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw new FileFormatException(
          "is damaged, or is no database of Access 97 or later.\nCopy it again while nobody has it open, or run Compact and Repair on a copy in Access.",
          e);
    }
  }

  /** Access 97 keeps its texts in the code page that the file's header names. */
  private static Database connect(Path file) throws IOException {
    DatabaseBuilder builder = new DatabaseBuilder(file).setReadOnly(true);
    try (Database first = builder.open()) {
      if (first.getFileFormat() == Database.FileFormat.V1997) {
        builder.setCharset(
            Charset.forName("windows-" + ((DatabaseImpl) first).getDefaultCodePage()));
      }
    }
    return builder.open();
  }
}
