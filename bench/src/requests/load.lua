-- Has wrk make the requests of a file in turn. Each line is a path, a login token and a caller's address.
local requests, turn = {}, 0

function init(arguments)
	for line in io.lines(arguments[1]) do
		local path, token, address = line:match("(%S+) (%S+) (%S+)")
		requests[#requests + 1] = wrk.format("GET", path, {
			["Accept"] = "application/octet-stream",
			["Authorization"] = "Bearer " .. token,
			["X-Forwarded-For"] = address,
		})
	end
end

function request()
	turn = turn % #requests + 1
	return requests[turn]
end

function done(summary)
	local errors = summary.errors
	local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
	io.write(string.format('{"answered":%d,"failed":%d}\n', summary.requests, failed))
end
