package dev.layover.application;

import dev.layover.testing.api.Simulator;
import dev.layover.testing.app.ClioSimulator;
import java.util.List;

class ClioContractTest extends ApplicationContract {
  @Override
  Simulator start() {
    ClioSimulator clio = new ClioSimulator();
    clio.addUser("Ada Reed", "ada@desk.example");
    clio.addUser("Bo Núñez", "BO@desk.example");
    return clio;
  }

  @Override
  String model() {
    return "practice";
  }

  @Override
  List<String> carried() {
    return List.of(
        "contacts.email",
        "contacts.company_id",
        "contact_phones.number",
        "contact_emails.address",
        "contact_addresses.city",
        "matters.budget",
        "matters.status",
        "matter_parties.role",
        "matter_staff.user_id",
        "tasks.done",
        "calendar_entries.starts_at",
        "notes.body",
        "communications.incoming",
        "time_entries.minutes",
        "expenses.amount",
        "bank_accounts.type",
        "folders.parent_id",
        "custom_field_options.label",
        "custom_fields.value");
  }
}
