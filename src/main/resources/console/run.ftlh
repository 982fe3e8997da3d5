<#import "layout.ftlh" as ui>
<@ui.page>
<#if detail.run.state == "running"><@ui.part path="live" every=3000 loading="Reading its progress…"/></#if>
<@ui.part path="runs/${detail.run.id?c}/detail" every=2000><#include "run-detail.ftlh"></@ui.part>
</@ui.page>
