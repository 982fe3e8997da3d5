<#import "layout.ftlh" as ui>
<@ui.page>
<@ui.part path="live" every=3000 loading="Looking for a run that is under way…"/>
<#if isOwner><@ui.part path="commands" loading="Listing the commands…"/></#if>
<@ui.part path="history" every=3000><#include "runs-history.ftlh"></@ui.part>
</@ui.page>
