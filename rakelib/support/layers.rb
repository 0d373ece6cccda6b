# frozen_string_literal: true

# Holds the C folders to their order, so that none can come to depend on one that depends on it.
class Layers
  # A folder includes only itself and those on earlier rows.
  ROWS = [%w[util], %w[format], %w[tables], %w[os], %w[unwind], %w[vm remote], %w[recording],
          %w[sample counts trace sites memory agent], %w[binding]].freeze
  ROW_OF = ROWS.each_with_index.flat_map { |folders, row| folders.product([row]) }.to_h.freeze
  FIRST_WITH_RUBY = ROW_OF.fetch("vm")
  RAISES = /\b(rb_(raise|exc_raise|memerror|sys_fail|syserr_fail)|rs_raise)\(/
  # A hook must raise SystemStackError where Ruby would have.
  MAY_RAISE = %r{\A(binding/|vm/overflow\.c\z)}

  def initialize(root)
    @root = root
  end

  # One line for each breach, as "FILE:LINE: what".
  def problems
    Dir.glob("*/**/*.{c,h,inc}", base: @root).flat_map do |file|
      folder = file[%r{[^/]+}]
      next "#{file}:1: #{folder}/ is not in Layers::ROWS" unless ROW_OF.key?(folder)

      File.foreach(File.join(@root, file), encoding: "UTF-8").with_index(1).filter_map do |line, number|
        problem_in(line, file, folder)&.then { "#{file}:#{number}: #{_1}" }
      end
    end
  end

  private

  def problem_in(line, file, folder)
    header = line[/\A\s*#\s*include\s*[<"]([^>"]+)/, 1]
    return problem_with(header, folder) if header
    return "only vm/ may ask for RS_PRIVATE_VM" if line.match?(/\bRS_PRIVATE_VM\b/) && folder != "vm"

    "only binding/ may raise" if line.match?(RAISES) && !file.match?(MAY_RAISE)
  end

  def problem_with(header, folder)
    other = header[%r{\A[^/]+(?=/)}]
    "#{folder}/ must not include #{header}" unless other == folder || may_include?(header, other, folder)
  end

  def may_include?(header, other, folder)
    case header
    when %r{(\A|/)\.\./} then false
    when %r{\Aruby(\.h\z|/)} then folder == "vm" || ROW_OF.fetch(folder) > FIRST_WITH_RUBY
    when %r{\A(vm_core\.h\z|iseq\.h\z|internal/)} then folder == "vm"
    else ROW_OF.fetch(other, -1) < ROW_OF.fetch(folder)
    end
  end
end
