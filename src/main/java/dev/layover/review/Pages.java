package dev.layover.review;

import freemarker.template.Configuration;
import freemarker.template.TemplateException;
import freemarker.template.TemplateExceptionHandler;
import java.io.IOException;
import java.io.Writer;
import java.util.Locale;
import java.util.Map;

/**
 * Writes an HTML page from a template. The extension {@code .ftlh} makes FreeMarker escape every
 * value.
 */
public final class Pages {
  private Pages() {}

  /** Returns an engine for the templates in a folder of the class path. */
  public static Configuration engine(String folder) {
    Configuration engine = new Configuration(Configuration.VERSION_2_3_33);
    engine.setClassForTemplateLoading(Pages.class, folder);
    engine.setDefaultEncoding("UTF-8");
    engine.setLocale(Locale.US);
    engine.setLocalizedLookup(false);
    engine.setTemplateExceptionHandler(TemplateExceptionHandler.RETHROW_HANDLER);
    return engine;
  }

  public static void write(String template, Map<String, ?> values, Writer out) throws IOException {
    try {
      engine("/report").getTemplate(template).process(values, out);
    } catch (TemplateException e) {
      throw new IllegalStateException(e);
    }
  }
}
