# Eight frames of a gem that only pass the work on.
class Layers
  8.times do |index|
    class_eval "def layer#{index + 1} = #{index == 7 ? "work" : "layer#{index + 2}"}", "/gems/layers-1.0/layers.rb"
  end
end

def work = 20_000.times { Object.new }

Layers.new.layer1
