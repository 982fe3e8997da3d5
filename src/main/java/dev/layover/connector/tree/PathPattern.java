package dev.layover.connector.tree;

import dev.layover.run.RefusedException;
import dev.layover.spi.tree.TreeEntry;
import dev.layover.spi.tree.TreePaths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A pattern such as <code>{client}/{number} - {matter}/**</code>, which names parts of a path.
 * Letter case does not count.
 */
public final class PathPattern {
  public static final PathPattern NONE = new PathPattern("**");

  private final List<Pattern> levels = new ArrayList<>();
  private final List<String> names = new ArrayList<>();

  /**
   * Whether the levels are all folders, with anything below them. Otherwise the last is the file's
   * own name.
   */
  private final boolean isOpen;

  /**
   * What a path has in the pattern's places.
   *
   * @param values one for each name; null from the first level that does not fit
   * @param subfolder the folders in the place of {@code **}, or null for none
   */
  public record Parts(List<@Nullable String> values, boolean fits, @Nullable String subfolder) {}

  /** Reads a pattern, or throws a {@link RefusedException}. */
  public PathPattern(String text) {
    List<String> given = new ArrayList<>(List.of(StringUtils.split(text, "/\\")));
    isOpen = !given.isEmpty() && given.get(given.size() - 1).equals("**");
    for (String level : given.subList(0, given.size() - (isOpen ? 1 : 0))) {
      StringBuilder regex = new StringBuilder();
      Matcher part = Pattern.compile("\\{([^{}]*)}|\\*+|[^{}*]+|.").matcher(level);
      while (part.find()) {
        String name = part.group(1);
        if (name == null
            ? part.group().matches("[{}]|\\*{2,}")
            : !name.matches("[A-Za-z]\\w*") || names.contains(name.toLowerCase(Locale.ROOT))) {
          throw new RefusedException(
              "the pattern \""
                  + text
                  + "\" cannot have \""
                  + part.group()
                  + "\" there.\nWrite each name once, as one word in braces, and ** only at the end: {client}/{number} - {matter}/**");
        }
        Optional.ofNullable(name).ifPresent(word -> names.add(word.toLowerCase(Locale.ROOT)));
        regex.append(
            name != null
                ? "(.+?)"
                : part.group().equals("*") ? ".*?" : Pattern.quote(part.group()));
      }
      levels.add(
          Pattern.compile(
              regex.toString(), Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE | Pattern.DOTALL));
    }
  }

  public List<String> names() {
    return names;
  }

  public Parts match(TreeEntry entry) {
    return match(entry.path(), entry.isFolder());
  }

  public Parts match(String path, boolean isFolder) {
    String folder = isFolder ? path : TreePaths.folderOf(path);
    List<String> steps = List.of(StringUtils.split(isOpen ? folder : path, '/'));
    List<@Nullable String> values = new ArrayList<>();
    int level = 0;
    for (int usable = Math.min(steps.size(), levels.size() - (isFolder && !isOpen ? 1 : 0));
        level < usable;
        level++) {
      Matcher step = levels.get(level).matcher(steps.get(level));
      if (!step.matches()) {
        break;
      }
      IntStream.rangeClosed(1, step.groupCount()).mapToObj(step::group).forEach(values::add);
    }
    values.addAll(Collections.nCopies(names.size() - values.size(), null));
    boolean fits = level == levels.size() && (isOpen || level == steps.size());
    return new Parts(
        values,
        fits,
        fits && level < steps.size() ? String.join("/", steps.subList(level, steps.size())) : null);
  }
}
