<#import "layout.ftlh" as ui>
<@ui.page>
<@ui.part path="live" every=2000 cheap=true><#include "live.ftlh"></@ui.part>
<#if tables?size gt 20><div class="toolbar end"><@ui.finder "tables"/></div></#if>
<@ui.part path="overview/counts" every=3000><#include "overview-counts.ftlh"></@ui.part>
<@ui.part path="overview/diagram" loading="Laying the tables out…"/>
</@ui.page>
