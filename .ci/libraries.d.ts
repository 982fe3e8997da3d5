// The libraries that the console's pages load before their own scripts.
declare const Chart: any;
declare const CodeMirror: any;
declare const Tabulator: any;
