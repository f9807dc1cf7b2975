# What an uploader asks for on the thumbnail form.
class Request
  attr_reader :id, :second

  def initialize(video, params)
    @id = Integer(video.id)
    last = [video.seconds.floor - 1, 0].max
    @second = params.fetch("second", 0).to_s.to_i.clamp(0, last)
  end
end
