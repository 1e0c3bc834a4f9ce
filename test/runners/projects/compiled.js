export const go = {
  'go.mod': 'module example.test/m\n\ngo 1.19\n',
  'sums/sums_test.go': `package sums
import ("fmt"; "testing")
func TestAdds(t *testing.T) { fmt.Println("--- FAIL: TestPrinted (0.00s)"); fmt.Print("no newline") }
func TestDivides(t *testing.T) {
  t.Run("by one", func(t *testing.T) { t.Parallel() })
  t.Run("by zero", func(t *testing.T) { t.Parallel(); t.Error("wrong\\n--- PASS: TestQuoted (0.00s)") })
}
func TestOverflow(t *testing.T) { t.Skip("later") }
`,
  'other/other_test.go': 'package other\nimport "testing"\nfunc TestWorks(t *testing.T) {}\n',
  'broken/broken_test.go': 'package broken\nimport "testing"\nfunc TestBuilds(t *testing.T) { missing() }\n',
  'exits/exits_test.go': 'package exits\nimport ("os"; "testing")\nfunc TestExits(t *testing.T) { os.Exit(1) }\n',
  'untested/untested.go': 'package untested\n',
};

export const cargo = {
  'Cargo.toml': '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n',
  'src/lib.rs': `/// \`\`\`
/// assert_eq!(sums::one(), 1);
/// \`\`\`
pub fn one() -> i32 { 1 }
#[cfg(test)]
mod tests {
  #[test] fn adds() { println!("printed") }
  #[test] fn divides() { println!("test quoted ... ok\\ntest result: ok. 9 passed; 0 failed; 0 ignored"); panic!() }
  #[test] #[ignore = "later"] fn overflow() {}
  #[test] #[should_panic] fn panics() { panic!() }
}
`,
  'tests/other.rs': '#[test] fn works() {}\n',
};

export const ctest = {
  'CMakeLists.txt': `cmake_minimum_required(VERSION 3.20)
project(sums NONE)
enable_testing()
add_test(NAME adds COMMAND true)
add_test(NAME "divides by 0" COMMAND sh -c "echo '[==========] 9 tests from 1 test suite ran.'; echo '3 passed in 0.1s'; exit 1")
add_test(NAME overflow COMMAND sh -c "exit 77")
add_test(NAME disabled COMMAND true)
add_test(NAME missing COMMAND no-such-program)
add_test(NAME second.try COMMAND sh -c "test -e tried || { touch tried; exit 1; }")
set_tests_properties(overflow PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(disabled PROPERTIES DISABLED ON)
`,
};

const JAVA = {
  'src/test/java/sums/MathTest.java': `package sums;
import org.junit.*;
public class MathTest {
  @Test public void adds() { System.out.println("1 passed, 2 failed"); }
  @Test public void divides() { Assert.fail("wrong"); }
  @Test @Ignore public void overflow() {}
}
`,
  'src/test/java/sums/OtherTest.java':
    'package sums;\npublic class OtherTest { @org.junit.Test public void works() {} }\n',
  'src/test/java/sums/SetUpTest.java': `package sums;
public class SetUpTest {
  @org.junit.BeforeClass public static void prepare() { throw new Error(); }
  @org.junit.Test public void waits() {}
}
`,
};

/** The versions are those of Debian 12's own Maven repository. */
export const maven = {
  ...JAVA,
  'pom.xml': `<project>
  <modelVersion>4.0.0</modelVersion><groupId>sums</groupId><artifactId>sums</artifactId><version>1</version>
  <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
  <build><plugins>
    <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
    <plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin>
  </plugins></build>
</project>
`,
};

export const gradle = {
  ...JAVA,
  'settings.gradle': "rootProject.name = 'sums'\n",
  'build.gradle': `plugins { id 'java' }
dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
`,
};

/** The SDK's own test platform. An adapter of a few lines stands in for xUnit or NUnit, which only NuGet has. */
export const dotnet = {
  'nuget.config': '<configuration><packageSources><clear/></packageSources></configuration>',
  'Sums.TestAdapter.csproj': `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <IsTestProject>true</IsTestProject><ImplicitUsings>enable</ImplicitUsings><NuGetAudit>false</NuGetAudit>
    <GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles><GenerateDependencyFile>false</GenerateDependencyFile>
  </PropertyGroup>
  <ItemGroup>
    <Reference Include="$(MSBuildToolsPath)/Microsoft.VisualStudio.TestPlatform.ObjectModel.dll"/>
    <Reference Include="$(MSBuildToolsPath)/testhost.dll"/>
  </ItemGroup>
</Project>
`,
  'Adapter.cs': `using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

[FileExtension(".dll"), DefaultExecutorUri("executor://sums"), ExtensionUri("executor://sums")]
public class Adapter : ITestDiscoverer, ITestExecutor {
  public void DiscoverTests(IEnumerable<string> s, IDiscoveryContext c, IMessageLogger l, ITestCaseDiscoverySink k) {}
  public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle handle) {}
  public void Cancel() {}
  public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle) {
    if (Environment.GetEnvironmentVariable("NO_TESTS") != null) return;
    void Report(string name, TestOutcome outcome, string error = null) => handle.RecordResult(
      new TestResult(new TestCase(name, new Uri("executor://sums"), sources.First())) {
        Outcome = outcome, ErrorMessage = error, Duration = TimeSpan.FromMilliseconds(3) });
    Report("Sums.Math.Divides", TestOutcome.Failed, "wrong");
    Report("Sums.Math.Adds(a: [1, 2])", TestOutcome.Passed);
    Report("Sums.Math.Overflow", TestOutcome.Skipped);
  }
}
`,
};
