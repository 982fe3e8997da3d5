@echo off
rem Runs Layover. LAYOVER_JAVA_OPTS adds options for Java, such as -Xmx256m.
setlocal
set "LAYOVER_JAVA=java"
if defined JAVA_HOME set "LAYOVER_JAVA=%JAVA_HOME%\bin\java"
rem Java before 17 refuses this option.
"%LAYOVER_JAVA%" --enable-native-access=ALL-UNNAMED -version >nul 2>&1
if errorlevel 1 (
  echo error: Layover needs Java 17 or later. Install it, or set JAVA_HOME to its folder. 1>&2
  exit /b 2
)
"%LAYOVER_JAVA%" -XX:+UseSerialGC "@%~dp0java.options" "-XX:CompilerDirectivesFile=%~dp0compiler.json" %LAYOVER_JAVA_OPTS% -jar "%~dp0..\layover.jar" %*
exit /b %ERRORLEVEL%
