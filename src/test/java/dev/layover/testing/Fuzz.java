package dev.layover.testing;

import static java.util.stream.Collectors.joining;

import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Seeded jumbles for parsers. {@code -Dfuzz.seed} and {@code -Dfuzz.times} give others, and more.
 */
public final class Fuzz {
  /** Characters whose case, width or class has tripped a parser somewhere. */
  private static final int[] ODD =
      "\t\r\u000b\f\u001a\u007f\u0085\u00a0\u00aa\u00b2\u00bd\u00df\u0130\u0131\u01c5\u0301\u03a3\u0661\u1e9e\u200b\u2028\u212a\u2167\ufb01\ufffd\ud83d\ude00\ud835\udc00\ud835\udfd8\ud801\udc00"
          .codePoints()
          .toArray();

  private Fuzz() {}

  /**
   * Texts of up to eight pieces: mostly those given, and now and then an odd or a random character.
   */
  public static Stream<String> texts(long seed, int count, String... pieces) {
    Random random = new Random(seed + 1_000 * Long.getLong("fuzz.seed", 0));
    Supplier<String> piece =
        () ->
            switch (random.nextInt(12)) {
              case 0 -> Character.toString(ODD[random.nextInt(ODD.length)]);
              case 1 -> Character.toString(0xa1 + random.nextInt(0x2000));
              default -> pieces[random.nextInt(pieces.length)];
            };
    return Stream.generate(() -> Stream.generate(piece).limit(random.nextInt(9)).collect(joining()))
        .limit(count * Long.getLong("fuzz.times", 1));
  }
}
