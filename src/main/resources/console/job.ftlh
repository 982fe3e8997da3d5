<#import "layout.ftlh" as ui>
<@ui.page>
<@ui.part path="live" every=3000 loading="Looking for a run that is under way…"/>
<@ui.part path="jobs/${id?c}/state" every=500><#include "job-state.ftlh"></@ui.part>
</@ui.page>
