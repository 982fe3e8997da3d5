package dev.layover.connector.document;

import static java.util.Objects.requireNonNullElse;

import dev.layover.connector.tree.PathPattern;
import dev.layover.run.RefusedException;
import dev.layover.spi.Document;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.tree.FileTree;
import dev.layover.spi.tree.TreeEntry;
import dev.layover.spi.tree.TreePaths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table's attachments from a tree, and notes which files have been asked for. Thread-safe.
 */
public final class TreeDocuments {
  private final FileTree tree;
  private final StoredPaths paths;
  private final PathPattern pattern;
  private final Set<String> claimed;
  private final AtomicReference<@Nullable String> withoutPrefix = new AtomicReference<>();

  /**
   * Prepares to read.
   *
   * @param prefixes the starts of stored paths, each with the folder of the tree that stands for it
   * @param claimed collects the addresses of the files and folders that rows have asked for
   */
  public TreeDocuments(
      FileTree tree, Map<String, String> prefixes, PathPattern pattern, Set<String> claimed) {
    this.tree = tree;
    this.pattern = pattern;
    this.claimed = claimed;
    paths = new StoredPaths(tree, prefixes);
  }

  /**
   * Returns the file that a row names. Its subfolder is the folder in its path, less what the
   * pattern's levels take.
   */
  public Document at(
      String id,
      @Nullable String parent,
      String given,
      @Nullable String name,
      @Nullable String contentType) {
    try {
      TreeEntry file = claim(paths.find(given));
      PathPattern.Parts parts = pattern.match(file);
      return Document.of(file, id, parent, name, contentType)
          .in(parts.fits() ? parts.subfolder() : StringUtils.defaultIfEmpty(file.folder(), null));
    } catch (RejectedException e) {
      if (paths.lacksPrefix(given)) {
        withoutPrefix.compareAndSet(null, given);
      }
      return Document.missing(
          id,
          parent,
          requireNonNullElse(name, given.strip().replaceFirst("(?s).*[/\\\\]", "")),
          e.rejection().subject());
    }
  }

  /** Returns a path that a row has named, if any, for whose start the project gives no prefix. */
  public Optional<String> withoutPrefix() {
    return Optional.ofNullable(withoutPrefix.get());
  }

  /** Passes on every file in a record's own folder, at any depth. */
  public void under(String folder, String parent, Consumer<Supplier<Document>> receiver) {
    boolean climbs = folder.matches("(?s)(.*/)?\\.{0,2}(/.*)?");
    Optional<TreeEntry> start =
        tree.hasFolders() && !climbs
            ? tree.find(folder)
            : Optional.of(TreeEntry.ofFolder(folder, tree.place() + "/" + folder, null));
    if (climbs || start.filter(found -> found.problem() != null).isPresent()) {
      receiver.accept(
          () ->
              Document.missing(
                  parent + "/",
                  parent,
                  folder,
                  "its folder is outside the tree: \"" + folder + "\""));
    } else if (start.filter(TreeEntry::isFolder).isPresent()) {
      claim(start.get());
      eachFile(
          folder,
          file ->
              receiver.accept(
                  () ->
                      Document.of(
                              tree.dated(file),
                              parent + "/" + TreePaths.below(folder, file.path()),
                              parent,
                              null,
                              null)
                          .in(
                              StringUtils.defaultIfEmpty(
                                  TreePaths.below(folder, file.folder()), null))));
    }
  }

  public List<String> patternNames() {
    return pattern.names();
  }

  /**
   * Passes on every file that fits the pattern and for whose values {@code parentsOf} gives a
   * parent. With several parents, the file has none.
   */
  public void matching(
      Function<List<@Nullable String>, List<String>> parentsOf,
      Consumer<Supplier<Document>> receiver) {
    eachFile(
        "",
        file -> {
          PathPattern.Parts parts = pattern.match(file);
          List<String> parents = parts.fits() ? parentsOf.apply(parts.values()) : List.of();
          if (!parents.isEmpty()) {
            receiver.accept(
                () ->
                    Document.of(
                            tree.dated(claim(file)),
                            file.path(),
                            parents.size() == 1 ? parents.get(0) : null,
                            null,
                            null)
                        .in(parts.subfolder()));
          }
        });
  }

  /**
   * Claims the files that are still unclaimed, at any depth, and returns their paths. A folder that
   * cannot be listed is returned with a closing slash.
   */
  public List<String> claimRest() {
    List<String> rest = new ArrayList<>();
    walk(
        "",
        entry -> {
          if ((!entry.isFolder() || entry.problem() != null) && claimed.add(entry.address())) {
            rest.add(entry.path() + (entry.isFolder() ? "/" : ""));
          }
          return !claimed.contains(entry.address());
        });
    Collections.sort(rest);
    return rest;
  }

  /**
   * A folder that cannot be listed refuses the backup if it is a record's own. Elsewhere it stays
   * unclaimed.
   */
  private void eachFile(String folder, Consumer<TreeEntry> receiver) {
    walk(
        folder,
        entry -> {
          if (!entry.isFolder()) {
            receiver.accept(entry);
          } else if (entry.problem() != null
              && (!folder.isEmpty() || pattern.match(entry).fits())) {
            throw unlistable(entry.path());
          }
          return true;
        });
  }

  private void walk(String folder, Predicate<TreeEntry> visitor) {
    try {
      tree.walk(folder, visitor);
    } catch (RejectedException e) {
      throw unlistable(folder);
    }
  }

  private RefusedException unlistable(String folder) {
    return new RefusedException(
        "the folder "
            + TreePaths.join(tree.place(), folder)
            + " cannot be listed.\nCheck that you may read all that is in it.");
  }

  /** For a link, what it leads to is claimed too. */
  private TreeEntry claim(TreeEntry entry) {
    claimed.addAll(List.of(entry.address(), entry.target()));
    return entry;
  }
}
