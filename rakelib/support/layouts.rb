# frozen_string_literal: true

require "open3"

# Makes the table of CRuby's layouts, for reading other processes, from the private headers of every supported release.
class Layouts
  TABLE = "ext/rbsight/remote/layout_table.inc"
  PROBE = File.join(__dir__, "layout_probe.c")
  # The private headers build on each series' public ones, so each needs a Ruby.
  RUBIES = { "3.1" => %w[/usr/bin/ruby], **%w[3.2 3.3 3.4 4.0].to_h { [_1, [".ci/with-ruby", _1, "ruby"]] } }.freeze
  COMPILERS = { "__x86_64__" => "x86_64-linux-gnu-gcc", "__aarch64__" => "aarch64-linux-gnu-gcc" }.freeze
  WIDTH = 120

  # The path of each Ruby's program.
  def self.programs
    RUBIES.values.map { IO.popen([*_1, "--disable-gems", "-rrbconfig", "-e", "print RbConfig.ruby"], &:read) }
  end

  def table
    sections = COMPILERS.map do |machine, compiler|
      "#ifdef #{machine}\n#{releases.map { |version, folder| row(version, values(compiler, version, folder)) }.join}" \
        "#endif\n"
    end
    "/* Made by `rake layouts` from rakelib/support/layout_probe.c. Do not edit. */\n#{sections.join}"
  end

  private

  def releases
    root = File.join(Gem::Specification.find_by_name("datadog-ruby_core_source").gem_dir,
                     "lib/datadog/ruby_core_source")
    Dir.glob("ruby-{#{RUBIES.keys.join(",")}}.*-p[0-9]*", base: root)
       .to_h { [_1.scan(/\d+/).first(3).map(&:to_i), File.join(root, _1)] }.sort
  end

  def public_headers(series)
    script = 'puts RbConfig::CONFIG.values_at("ruby_version", "rubyhdrdir", "rubyarchhdrdir")'
    found, *folders = (@headers ||= {})[series] ||= run(*RUBIES.fetch(series), "-rrbconfig", "--disable-gems", "-e",
                                                        script).lines(chomp: true)
    found.start_with?(series) ? folders : abort("The layouts of Ruby #{series} need that Ruby, not #{found}")
  end

  def values(compiler, version, folder)
    includes = [folder, *public_headers(version.first(2).join("."))].map { "-I#{_1}" }
    run(compiler, "-S", "-w", "-o", "-", *includes, PROBE).scan(/"layout (\S+) (\d+)"/)
  end

  def row(version, values)
    fields = [".version = {#{version.join(", ")}},", *values.map { |name, value| ".#{name} = #{value}," }]
    lines = fields.each_with_object([+"   "]) do |field, made|
      made << +"   " if made.last.size + field.size >= WIDTH
      made.last << " " << field
    end
    "{\n#{lines.join("\n")}\n},\n"
  end

  def run(*command)
    output, status = Open3.capture2({ "RUBYOPT" => nil, "RUBYLIB" => nil }, *command)
    status.success? ? output : abort("#{command.first} failed")
  end
end
