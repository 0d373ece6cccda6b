# frozen_string_literal: true

require_relative "gem_set"

# JRuby from its makers' gem of jars. JRUBY_JARS names the lib folder of another version, JAVA_HOME another Java.
module JRubyJars
  OPENS = %w[sun.nio.ch java.io].flat_map { ["--add-opens", "java.base/#{_1}=ALL-UNNAMED"] }.freeze

  module_function

  def class_path
    folder = ENV.fetch("JRUBY_JARS") do
      gems = GemSet.named("jruby").install
      File.join(gems.home, "gems", "jruby-jars-#{gems.version_of("jruby-jars")}", "lib")
    end
    Dir.glob("*.jar", base: folder).map { File.join(folder, _1) }.join(File::PATH_SEPARATOR)
  end

  def tool(name) = ENV.key?("JAVA_HOME") ? File.join(ENV.fetch("JAVA_HOME"), "bin", name) : name

  # What JRuby's own launcher runs.
  def command(*jvm_flags) = [tool("java"), "-Xss2048k", *OPENS, *jvm_flags, "-cp", class_path, "org.jruby.Main"]
end
