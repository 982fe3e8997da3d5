package dev.layover.connector.document;

import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.tree.FileTree;
import dev.layover.spi.tree.TreeEntry;
import dev.layover.spi.tree.TreePaths;
import java.text.Normalizer;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Finds the files that a source's rows name by path. Such paths were often written on Windows, for
 * a share that is now mounted elsewhere. Thread-safe.
 */
final class StoredPaths {
  private static final int MAX_CACHED_ENTRIES = 100_000;
  private static final Pattern ABSOLUTE = Pattern.compile("(?s)([A-Za-z]:|[a-z]+:/)?/.*");

  private final FileTree tree;

  /** The starts of paths, the longest first, each with the folder that stands for it. */
  private final List<Map.Entry<String, String>> prefixes;

  /** The entries of the folders that were searched, by {@linkplain #folded folded} name. */
  private final Map<String, Map<String, List<TreeEntry>>> listings = new ConcurrentHashMap<>();

  private final AtomicInteger cachedEntries = new AtomicInteger();

  StoredPaths(FileTree tree, Map<String, String> prefixes) {
    this.tree = tree;
    this.prefixes =
        Stream.concat(prefixes.entrySet().stream(), Stream.of(Map.entry(tree.place(), "")))
            .map(
                prefix ->
                    Map.entry(
                        StringUtils.stripEnd(prefix.getKey().strip().replace('\\', '/'), "/") + "/",
                        prefix.getValue()))
            .sorted(Comparator.comparingInt(prefix -> -prefix.getKey().length()))
            .toList();
  }

  /**
   * Returns the file that a path names, or throws a {@link RejectedException} that says why there
   * is none.
   */
  TreeEntry find(String given) {
    String path =
        relative(given)
            .filter(found -> !found.isEmpty())
            .orElseThrow(() -> missing("its path leads outside the folder", given));
    Optional<TreeEntry> exact = tree.find(path);
    List<TreeEntry> files = exact.map(List::of).orElseGet(() -> inAnyCase(path));
    if (files.size() > 1) {
      throw missing("its path fits several files that differ only in letter case", path);
    } else if (files.isEmpty() || files.get(0).isFolder()) {
      throw missing(files.isEmpty() ? "its file is missing" : "its path is that of no file", path);
    }
    return files.get(0);
  }

  /** Returns whether a path starts from a drive, a server or a root that no prefix stands for. */
  boolean lacksPrefix(String given) {
    String path = given.strip().replace('\\', '/');
    return ABSOLUTE.matcher(path).matches() && prefixOf(path).isEmpty();
  }

  private Optional<String> relative(String given) {
    String path = given.strip().replace('\\', '/');
    return lacksPrefix(given)
        ? Optional.empty()
        : TreePaths.normalize(
            prefixOf(path)
                .map(prefix -> prefix.getValue() + "/" + path.substring(prefix.getKey().length()))
                .orElse(path));
  }

  private Optional<Map.Entry<String, String>> prefixOf(String path) {
    return prefixes.stream()
        .filter(prefix -> path.regionMatches(true, 0, prefix.getKey(), 0, prefix.getKey().length()))
        .findFirst();
  }

  /** Two folders may differ only in case, so every way down is tried. */
  private List<TreeEntry> inAnyCase(String path) {
    String folder = TreePaths.folderOf(path);
    Stream<String> folders =
        folder.isEmpty()
            ? Stream.of("")
            : inAnyCase(folder).stream().filter(TreeEntry::isFolder).map(TreeEntry::path);
    return folders
        .flatMap(
            each -> listing(each).getOrDefault(folded(TreePaths.nameOf(path)), List.of()).stream())
        .toList();
  }

  private Map<String, List<TreeEntry>> listing(String folder) {
    if (cachedEntries.get() > MAX_CACHED_ENTRIES && !listings.containsKey(folder)) {
      cachedEntries.set(0);
      listings.clear();
    }
    return listings.computeIfAbsent(
        folder,
        same -> {
          List<TreeEntry> entries = tree.list(folder);
          cachedEntries.addAndGet(entries.size());
          return entries.stream().collect(Collectors.groupingBy(entry -> folded(entry.name())));
        });
  }

  /** macOS writes an accent as a character of its own, and Windows does not. */
  private static String folded(String name) {
    return Normalizer.normalize(name, Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
  }

  private static RejectedException missing(String reason, String path) {
    return new RejectedException(
        new Rejection(StatusCodes.FILE_MISSING, reason + ": \"" + path + "\""));
  }
}
