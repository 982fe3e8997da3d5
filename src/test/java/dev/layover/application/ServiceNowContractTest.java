package dev.layover.application;

import dev.layover.testing.api.NowSimulator;
import dev.layover.testing.api.Simulator;
import java.util.List;

class ServiceNowContractTest extends ApplicationContract {
  @Override
  Simulator start() {
    return instance();
  }

  /** Returns an instance with all the fields that the definition maps. */
  static NowSimulator instance() {
    NowSimulator instance = new NowSimulator();
    instance.define(
        "sys_user",
        "",
        "user_name string 40",
        "name string 100",
        "first_name string 50",
        "last_name string 50",
        "email string 100",
        "active boolean",
        "manager reference sys_user");
    instance.define("sys_user_group", "", "name string 80", "manager reference sys_user");
    instance.define(
        "sys_user_grmember", "", "group reference sys_user_group", "user reference sys_user");
    instance.define(
        "incident",
        "task",
        "caller_id reference sys_user",
        "state integer",
        "assigned_to reference sys_user",
        "assignment_group reference sys_user_group",
        "parent_incident reference incident");
    return instance;
  }

  @Override
  List<String> carried() {
    return List.of(
        "incidents.title",
        "incidents.description",
        "incidents.status",
        "incidents.caller_id",
        "incidents.assignee_id",
        "comments.body",
        "comments.incident_id",
        "incidents.parent_id",
        "users.email",
        "group_members.user_id",
        "comments.internal");
  }
}
