require_relative "shop"

class Maker
  def some
    5.times { Object.new }
    "a" * 3
  end

  def more
    some
    [[], []]
  end
end

maker = Maker.new
maker.more
result = RubyProf::Profile.profile(measure_mode: RubyProf::ALLOCATIONS, track_allocations: true) { 2.times { maker.more } }
p result.track_allocations?
result.threads.first.methods.sort_by(&:full_name).each do |method|
  p [method.full_name, method.total_time, method.self_time, method.children_time,
     method.allocations.map { [_1.klass_name, _1.count, File.basename(_1.source_file), _1.line] }.sort]
end
