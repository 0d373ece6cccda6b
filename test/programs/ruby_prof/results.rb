require_relative "shop"

def in_a_method
  RubyProf::Profile.profile { CART.price }
end

def started_in_a_method
  profile = RubyProf::Profile.new
  profile.start
  CART.price
  profile.stop
end

result = RubyProf::Profile.profile { Cart.build.checkout; CART.gift }
show result
p result.threads.first.methods.map { [_1.full_name, _1.source_file && File.basename(_1.source_file), _1.line] }.sort
show Marshal.load(Marshal.dump(in_a_method))
show in_a_method
show started_in_a_method
show RubyProf::Profile.profile {}

profile = RubyProf::Profile.new
profile.start
CART.price
CART.gift
p profile.stop.equal?(profile), profile.running?
show profile

profile.start
CART.price
profile.stop
show profile

[RubyProf::WALL_TIME, RubyProf::PROCESS_TIME, RubyProf::ALLOCATIONS].each do |mode|
  result = RubyProf::Profile.profile(measure_mode: mode) { CART.checkout }
  p [result.measure_mode, result.measure_mode_string, result.measure_mode_name, result.threads.first.total_time.class]
  show result
end

tree = RubyProf::CallTree.new(RubyProf::MethodInfo.new(Cart, :checkout))
tree.add_child(RubyProf::CallTree.new(RubyProf::MethodInfo.new(Cart, :price)))
p tree.children.map { [_1.depth, _1.parent.target.full_name, _1.target.full_name, _1.to_s] }
sum = RubyProf::Measurement.new(3.0, 1.0, 0.5, 2).merge!(RubyProf::Measurement.new(1.0, 1.0, 0.0, 1))
p [sum.total_time, sum.self_time, sum.wait_time, sum.children_time, sum.called, sum.to_s]
