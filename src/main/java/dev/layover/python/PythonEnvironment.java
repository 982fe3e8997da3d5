package dev.layover.python;

import dev.layover.run.StopSignal;
import java.nio.file.Path;
import java.util.function.BiPredicate;
import java.util.function.Consumer;

/**
 * Where and how a Python process runs.
 *
 * @param folder the process's working folder
 * @param workFolder where Layover's Python package and the process's output are kept
 * @param isSecret tells, from its name and its value, whether an environment variable is withheld
 * @param log receives each line that the process prints
 */
public record PythonEnvironment(
    Path folder,
    Path workFolder,
    BiPredicate<String, String> isSecret,
    StopSignal stop,
    Consumer<String> log) {}
