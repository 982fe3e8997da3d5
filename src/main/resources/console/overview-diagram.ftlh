<#list diagram.boxes>
<h2>How the tables refer to each other</h2>
<p class="quiet">Each table stands below one that it refers to, with the rows read and all its references.</p>
<div class="scroller" tabindex="0" role="region" aria-label="The tables and their references">
<svg class="diagram" width="900" height="${diagram.height?c}" role="group" aria-label="Diagram">
  <#items as box>
  <#if box.parentBottom != 0><path d="M${(box.x - 12)?c} ${box.parentBottom?c}V${(box.y + 15)?c}h12"/></#if>
  <g transform="translate(${box.x?c} ${box.y?c})">
    <a href="${root}rows?table=${box.name?url}"><title>${box.name}</title><rect width="300" height="30" rx="5"/><text x="10" y="20" class="name"><#if box.name?length gt 26>${box.name[0..*16]}…${box.name[box.name?length - 9..]}<#else>${box.name}</#if></text><text x="290" y="20" text-anchor="end">${box.rows}</text></a>
    <#list box.references as reference><text x="312" y="${((box.references?size == 1)?then(19, 12) + 14 * reference?index)?c}">${reference}</text></#list>
  </g>
  </#items>
</svg>
</div>
</#list>
