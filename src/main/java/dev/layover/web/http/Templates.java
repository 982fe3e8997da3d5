package dev.layover.web.http;

import dev.layover.review.Pages;
import dev.layover.text.SecretMask;
import freemarker.template.Configuration;
import freemarker.template.DefaultObjectWrapper;
import freemarker.template.TemplateException;
import freemarker.template.TemplateModel;
import freemarker.template.TemplateModelException;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Fills the console's pages. Every text loses the project's secrets, and is then escaped.
 * Thread-safe.
 */
final class Templates {
  private final Configuration engine = Pages.engine("/console");

  Templates() {
    engine.setURLEscapingCharset("UTF-8");
    engine.setObjectWrapper(
        new DefaultObjectWrapper(engine.getIncompatibleImprovements()) {
          @Override
          public TemplateModel wrap(@Nullable Object value) throws TemplateModelException {
            return super.wrap(
                value instanceof String text ? SecretMask.current().apply(text) : value);
          }
        });
  }

  String fill(String name, Map<String, ?> values) {
    StringWriter page = new StringWriter();
    try {
      engine.getTemplate(name + ".ftlh").process(values, page);
    } catch (IOException | TemplateException e) {
      throw new IllegalStateException(e);
    }
    return page.toString();
  }
}
