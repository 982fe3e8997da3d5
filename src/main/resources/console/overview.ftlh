<#import "layout.ftlh" as ui>
<@ui.page>
<@ui.part path="live" every=2000><#include "live.ftlh"></@ui.part>
<@ui.part path="overview/counts" every=3000 scans=true><#include "overview-counts.ftlh"></@ui.part>
<@ui.part path="overview/diagram" loading="Laying the tables out…"/>
</@ui.page>
